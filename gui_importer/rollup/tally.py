"""Gathers events, in any order, into one bitmap for each bucket and series, in bounded memory."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from pyroaring import BitMap

from gui_importer.rollup.dictionary import NULL

HELD_EVENTS = 400_000


class BitmapTally:
    """Gathers each bucket's ids into bitmaps, in a temporary file so that memory stays bounded."""

    def __init__(self) -> None:
        self.incomplete: set[int] = set()  # buckets with a value that has no code yet
        self.buckets: set[int] = set()  # those that `rows` has given
        self._held: dict[tuple[Any, Any], list[Any]] = defaultdict(list)
        self._count = 0
        self._parts = sqlite3.connect("")  # a temporary file, gone when it is closed or the process ends
        self._parts.execute("CREATE TABLE parts (bucket, series, events, no_id, ids)")

    def add(self, page: Sequence[Sequence[Any]]) -> None:
        """Rows of bucket, series and code, as the driver gives them."""
        held = self._held
        for bucket, series, code in page:
            held[bucket, series].append(code)
        self._count += len(page)
        if self._count >= HELD_EVENTS:
            self._spill()

    def rows(self) -> Iterator[tuple[int, int, int, int, bytes]]:
        """Bucket, series, events, events with no id, and the bitmap."""
        self._spill()
        ordered = self._parts.execute("SELECT * FROM parts ORDER BY bucket, series")
        for (bucket, series), parts in groupby(ordered, lambda part: part[:2]):
            events, no_id, ids = 0, 0, BitMap()
            for part in parts:
                events, no_id = events + part[2], no_id + part[3]
                ids |= BitMap.deserialize(part[4])
            ids.run_optimize()
            self.buckets.add(bucket)
            yield bucket, series, events, no_id, ids.serialize()

    def close(self) -> None:
        self._parts.close()

    def _spill(self) -> None:
        self._parts.executemany("INSERT INTO parts VALUES (?, ?, ?, ?, ?)", self._held_parts())
        self._held.clear()
        self._count = 0

    def _held_parts(self) -> Iterator[tuple[int, int, int, int, bytes]]:
        for (bucket, series), given in self._held.items():
            codes = [int(code) for code in given if code is not None]
            if series is None or len(codes) < len(given):
                self.incomplete.add(int(bucket))
            if series is not None:
                no_id = codes.count(NULL)
                ids = BitMap([code for code in codes if code != NULL] if no_id else codes)
                yield int(bucket), int(series), len(codes) - no_id, no_id, ids.serialize()
