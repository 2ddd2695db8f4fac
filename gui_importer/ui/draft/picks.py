"""What the user picked by pointing at one sheet's rows and cells, which says nothing of any other sheet."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from gui_importer.files import Stamp
from gui_importer.sources import ReadOptions, RowChoices, Span, choose_rows

FileSheet: TypeAlias = tuple[Path, str | None]  # a file and its sheet; a text file has none

_NOTHING = ReadOptions()


class Picks:
    """For each sheet, its range and that range's header row, and the rows that are kept or skipped by number."""

    def __init__(self) -> None:
        self._own: dict[FileSheet, ReadOptions] = {}
        self._found: dict[Path, str | None] = {}
        self._stamps: dict[Path, Stamp] = {}

    def found(self, place: FileSheet, stamp: Stamp) -> None:
        """Note the sheet that is read of a file, and which version of the file that is."""
        self._found[place[0]], self._stamps[place[0]] = place[1], stamp

    def place(self, path: Path, sheet: str | None) -> FileSheet:
        """The sheet that is read when the options name `sheet`, as far as that is known."""
        found = self._found.get(path, sheet)
        alike = sheet is None or found is None or sheet.strip().casefold() == found.strip().casefold()
        return path, found if alike else sheet

    def has(self, place: FileSheet) -> bool:
        return self._own.get(place, _NOTHING) != _NOTHING

    def places_table(self, place: FileSheet) -> bool:
        return self._own.get(place, _NOTHING).range is not None

    def on(self, shared: ReadOptions, place: FileSheet) -> ReadOptions:
        """The options that all the files share, with this sheet's picks on top."""
        own = self._own.get(place, _NOTHING)
        if own.range is not None:
            shared = replace(shared, range=own.range, header_row=own.header_row)
        rows = RowChoices(own)
        return choose_rows(choose_rows(shared, rows.keep.spans, True), rows.skip.spans, False)

    def change(self, place: FileSheet, **options: Any) -> None:
        self._own[place] = replace(self._own.get(place, _NOTHING), **options)

    def choose(self, place: FileSheet, spans: Iterable[Span], keep: bool | None) -> None:
        self._own[place] = choose_rows(self._own.get(place, _NOTHING), spans, keep)

    def numbered(self, among: Iterable[Path]) -> dict[Path, Stamp]:
        """The files in which rows are chosen by number, each with the version that had those numbers."""
        paths = {path for (path, _), own in self._own.items() if own.keep_rows or own.skip_rows}
        return {path: self._stamps.get(path) for path in paths.intersection(among)}

    def forget_moved(self, path: Path, stamp: Stamp) -> bool:
        """Drop a file's row numbers if it has been saved since, and say whether there were any."""
        if self.numbered([path]).get(path, stamp) == stamp:
            return False
        for place in [place for place in self._own if place[0] == path]:
            self.change(place, keep_rows=(), skip_rows=())
        return True
