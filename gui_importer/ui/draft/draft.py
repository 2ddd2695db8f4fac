"""The import that the user is putting together. Every page reads it and writes to it, so no step forgets anything."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from gui_importer.mapping import ColumnOptions, Matching, Plan, Profile, carry, mapped_keys, match
from gui_importer.options import Settings
from gui_importer.runs import Request
from gui_importer.runs.file_set import requests_for
from gui_importer.sources import Book, Head, ReadOptions
from gui_importer.targets import Address, NewTable, Table, TableName


def stamp(path: Path) -> tuple[int, int] | None:
    """Something that changes when the file is saved. None where there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


@dataclass(frozen=True, eq=False)
class OpenFile:
    """The file in the preview. Hold `lock` to use its book, since a cancelled read may still be at it."""

    book: Book
    password: str | None = field(repr=False)
    stamp: tuple[int, int] | None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Draft(QObject):
    """The files, table, profile and settings that are chosen so far, and how their columns match."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.files: tuple[Path, ...] = ()
        self.sheets: tuple[str, ...] = ()  # of each file, where more than one is imported
        # One file's encoding could garble another without any error, so each has its own.
        self.encodings: dict[Path, str | None] = {}
        self.file: OpenFile | None = None  # the one in the preview
        self.head: Head | None = None
        self.address: Address | None = None
        self.table: Table | None = None
        self.new_table: NewTable | None = None  # which the import is to make; `table` is then its shape
        self.chosen = Profile()  # all that the user chose, also for other files and tables
        self.profile = Profile()  # what holds for this file and this table
        self.settings = Settings()
        self.matching = Matching({}, {}, {})
        self.carried: Plan | None = None  # from a report workbook
        # One table's constants and lookups must not pass to another's columns of the same names.
        self._chosen_for: TableName | None = None
        self._set_aside: dict[TableName, dict[str, ColumnOptions]] = {}

    @property
    def several(self) -> bool:
        return len(self.files) > 1 or bool(self.sheets)

    @property
    def headers(self) -> tuple[str, ...]:
        return self.head.layout.headers if self.head else ()

    @property
    def matched(self) -> tuple[str, ...]:
        """The table's columns that something feeds."""
        return self.matching.columns

    @property
    def keys(self) -> list[tuple[str, ...]]:
        return mapped_keys(self.table, self.matched) if self.table else []

    @property
    def key(self) -> tuple[str, ...]:
        """The key that was chosen, else the only one there is."""
        keys = self.keys
        return self.profile.key or (keys[0] if len(keys) == 1 else ())

    @property
    def lacking(self) -> list[str]:
        """Required columns that nothing feeds."""
        columns = self.table.columns if self.table else ()
        return [column.name for column in columns if column.required and column.name not in self.matched]

    def set_files(self, paths: Sequence[Path]) -> None:
        self.files, self.sheets, self.encodings = tuple(dict.fromkeys(paths)), (), {}
        self.chosen = _without_answers(self.chosen)

    def set_file(self, file: OpenFile, reading: ReadOptions, head: Head | None, carried: Plan | None) -> None:
        """`head` is None when the file is open but cannot be read as `reading` asks."""
        same = head and self.head and self.file and _place(file, head) == _place(self.file, self.head)
        if not (same or self.several):
            self.chosen = _without_answers(self.chosen)
        if not head or head.layout.headers != self.headers:
            self.chosen = replace(self.chosen, maps=tuple(m for m in self.chosen.maps if isinstance(m[0], str)))
            if self.new_table and not self.several:
                self.table = self.new_table = None  # it was made to fit other headers
        self.file, self.head, self.carried = file, head, carried
        self.encodings[file.book.path] = reading.encoding
        self.change(reading=reading)

    def set_table(self, address: Address | None, table: Table | None) -> None:
        self.address, self.table, self.new_table = address, table, None
        self._turn_to(table)
        self.change()

    def set_new_table(self, new: NewTable) -> None:
        self.table, self.new_table = new.shape(), new
        self._turn_to(self.table)
        fed = {column.index: column.name for column in new.columns}
        self.change(maps=tuple((self._handle(index), fed.get(index)) for index in range(len(self.headers))))

    def set_password(self, password: str) -> None:
        assert self.address
        self.address = self.address.with_password(password)

    def take(self, profile: Profile) -> None:
        """In place of every choice so far, for whichever table is chosen next."""
        self.table = self.new_table = self._chosen_for = None
        self.change(**vars(profile))

    def state(self, **choices: Any) -> None:
        """Set the mode or what a blank does, which then wins over a report's even if it is the default."""
        self.change(stated=self.chosen.stated | choices.keys(), **choices)

    def change(self, **choices: Any) -> None:
        """Set fields of the profile."""
        self.chosen = self.profile = replace(self.chosen, **choices)
        self.matching = Matching({}, {}, {})
        if self.table:
            self.profile = _fitted(self.chosen, self.headers, self.table)
            if self.carried:
                self.profile = carry(self.profile, self.carried, self.headers, self.table)
            self.matching = match(self.headers, self.table, self.profile)
            if not set(self.profile.key).issubset(self.matched):
                self.profile = replace(self.profile, key=())
        self.changed.emit()

    def change_settings(self, **choices: Any) -> None:
        self.settings = replace(self.settings, **choices)
        self.changed.emit()

    def options(self, column: str) -> ColumnOptions:
        return self.profile.columns.get(column, ColumnOptions())

    def change_column(self, column: str, **choices: Any) -> None:
        self.change(columns={**self.chosen.columns, column: replace(self.options(column), **choices)})

    def feed(self, index: int, column: str | None) -> None:
        """Make the file's column at `index` feed `column`, in place of any other that did."""
        chosen = {self._handle(other): None for other, fed in self.matching.feeds.items() if fed == column}
        kept = {handle: fed for handle, fed in self.chosen.maps if fed is None or fed != column}
        if column in self.matching.constants:
            self.change_column(column, constant=None, name_of=None)
        self.change(maps=tuple({**kept, **chosen, self._handle(index): column}.items()))

    def request(self) -> Request:
        assert self.file and self.address and self.table
        path, password = self.file.book.path, self.file.password
        return Request(
            path, self.address, self.table.name, self.profile, self.settings, password, self.to_make() or False
        )

    def to_make(self) -> NewTable | None:
        """The new table, fed as the matches now are."""
        if not self.new_table:
            return None
        places = {column: index for index, column in self.matching.feeds.items()}
        columns = tuple(replace(column, index=places.get(column.name)) for column in self.new_table.columns)
        return replace(self.new_table, columns=columns)

    def previewed(self) -> Request:
        """The request for just the sheet and the header row that are on show."""
        assert self.head
        return replace(self.request(), profile=replace(self.profile, reading=self.head.layout.options))

    def requests(self) -> list[Request]:
        assert self.file and self.head
        path, sheet = _place(self.file, self.head)
        requests = [self._in_own_encoding(one) for one in requests_for(self.request(), self.files, self.sheets)]
        if self.new_table:
            # A new table names the first file's columns by their places, and those are the preview's.
            requests.sort(key=lambda one: one.file != path or one.profile.reading.sheet not in (None, sheet))
        return requests

    def _in_own_encoding(self, request: Request) -> Request:
        reading = replace(request.profile.reading, encoding=self.encodings.get(request.file))
        return replace(request, profile=replace(request.profile, reading=reading))

    def _turn_to(self, table: Table | None) -> None:
        if table and table.name != self._chosen_for:
            if self._chosen_for:
                self._set_aside[self._chosen_for] = self.chosen.columns
                self.chosen = replace(self.chosen, columns=self._set_aside.get(table.name, {}))
            self._chosen_for = table.name

    def _handle(self, index: int) -> str | int:
        """A header's text outlasts a change of file or of column order, so it is used wherever it is clear."""
        header = self.headers[index]
        return header if header and self.headers.count(header) == 1 else index


def _place(file: OpenFile, head: Head) -> tuple[Path, str | None]:
    return file.book.path, head.layout.options.sheet


def _fitted(profile: Profile, headers: tuple[str, ...], table: Table) -> Profile:
    """Less the choices that name a header of another file or a column of another table."""
    names = {None, *(column.name for column in table.columns)}
    return replace(
        profile,
        maps=tuple(
            pair for pair in profile.maps if pair[1] in names and (isinstance(pair[0], int) or pair[0] in headers)
        ),
        columns={name: options for name, options in profile.columns.items() if name in names},
    )


def _without_answers(profile: Profile) -> Profile:
    """How one sheet writes its dates and numbers says nothing about the next."""
    columns = {
        name: replace(options, date_order=None, date_format=None, decimal=None)
        for name, options in profile.columns.items()
    }
    return replace(profile, columns=columns, date_order=None, decimal=None, tz=None)
