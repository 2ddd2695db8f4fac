"""Dealing a page of rows out to shards, so that no two shards hold the same key."""

from collections.abc import Hashable, Sequence

from gui_importer.targets import Wire


def split(
    ids: Sequence[int], keys: Sequence[Hashable], shards: int, by: Sequence[Wire] | None
) -> tuple[list[list[int]], list[int]]:
    """The shards that have rows, and the rows whose key fell into several: those must wait for a single pass."""
    places = [hash(key) % shards for key in keys] if by is None else [_place(value, shards) for value in by]
    homes: dict[Hashable, int] = {}
    torn = {key for key, place in zip(keys, places, strict=True) if homes.setdefault(key, place) != place} if by else ()
    dealt: dict[int, list[int]] = {}
    last = []
    for row_id, key, place in zip(ids, keys, places, strict=True):
        if key in torn:
            last.append(row_id)
        else:
            dealt.setdefault(place, []).append(row_id)
    return list(dealt.values()), last


def _place(value: Wire, shards: int) -> int:
    """An id or a stored shard number goes by its remainder."""
    text = str(value)
    return (int(text) if text.isdecimal() and len(text) <= 20 else hash(text)) % shards
