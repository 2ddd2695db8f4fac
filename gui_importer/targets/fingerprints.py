"""Fingerprints, which show whether a record has changed: four bytes of digest for each of a list of columns.

A digest is of the value and not of its spelling, so it outlasts a widened column, and the digest of a dropped column
can be left out. A run of journal version 1 has one digest for the whole record instead.
"""

from dataclasses import dataclass

from gui_importer.targets.wire import Wire

DIGEST_BYTES = 4


@dataclass(frozen=True)
class Fingerprinting:
    """How the fingerprints of one run are made."""

    columns: tuple[str, ...]
    by_column: bool = True

    def digests(self, fingerprint: Wire) -> dict[str, Wire]:
        """Each column's digest. A digest of the whole record stands for every column."""
        if not (self.by_column and isinstance(fingerprint, bytes)):
            return dict.fromkeys(self.columns, fingerprint)
        starts = range(0, len(fingerprint), DIGEST_BYTES)
        return {name: fingerprint[at : at + DIGEST_BYTES] for name, at in zip(self.columns, starts, strict=False)}

    def differing(self, one: Wire, other: Wire) -> set[str]:
        """The columns in which two fingerprints differ."""
        if one == other:
            return set()
        theirs = self.digests(other)
        return {name for name, digest in self.digests(one).items() if digest != theirs[name]}
