"""Test data of any size, with a known set of bad rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.samples.books import CHECK_FAULTS, HEADERS, PLAIN_FAULTS, SampleBook, invent
from gui_importer.samples.files import write_books
from gui_importer.sources import SHEET_ROWS, ReadOptions, open_book

FIRST_ROW = 2


@dataclass(frozen=True)
class Sample:
    """`rows` books, of which the share `bad` fail in the table that `make_table` makes."""

    rows: int
    bad: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.bad <= 1:
            raise Refused(tr("It is a fraction from 0 to 1: 0.01 makes one row in a hundred bad."), about="bad")

    @property
    def bad_count(self) -> int:
        return round(self.rows * self.bad)

    def bad_rows(self) -> list[int]:
        """The numbers of the rows that must fail."""
        return [number for number, bad in enumerate(self._badness(), FIRST_ROW) if bad]

    def books(self, repeats: bool = True) -> Iterator[SampleBook]:
        """Half of the bad ones break a constraint, and half hold a value that their column cannot.

        With `repeats`, some of the former have the ISBN of an earlier book.
        """
        random, faults = Random(f"books {self.seed}"), Random(f"faults {self.seed}")
        last_good: SampleBook | None = None
        for index, bad in enumerate(self._badness()):
            book = invent(index, random)
            if not bad:
                last_good = book
            elif (draw := faults.random()) < 0.1 and last_good and repeats:
                book = book._replace(isbn=last_good.isbn)
            else:
                book = faults.choice(CHECK_FAULTS if draw < 0.5 else PLAIN_FAULTS)(book)
            yield book

    def check_path(self, path: Path) -> None:
        """Refuse a path that cannot take this sample, or that holds anything but an earlier sample."""
        if path.suffix.lower() not in (".xlsx", ".csv"):
            raise Refused(tr("{path}: a sample's name must end in .xlsx or .csv.").format(path=path))
        if path.suffix.lower() == ".xlsx" and self.rows > SHEET_ROWS:
            raise Refused(tr("A sheet holds {most:,} books at most; write a .csv file.").format(most=SHEET_ROWS))
        if not path.parent.is_dir():
            raise Refused(tr("{path} cannot be written: its folder does not exist.").format(path=path))
        if path.exists() and path.stat().st_size and not _is_sample(path):
            raise Refused(tr("{path} already exists and is not a sample; choose another name.").format(path=path))

    def write(self, path: Path) -> None:
        self.check_path(path)
        write_books(path, self.books())

    def _badness(self) -> Iterator[bool]:
        """Selection sampling: exactly `bad_count` rows, evenly likely, with no list of them."""
        random, wanted = Random(f"rows {self.seed}"), self.bad_count
        for left in range(self.rows, 0, -1):
            bad = random.random() * left < wanted
            wanted -= bad
            yield bad


def _is_sample(path: Path) -> bool:
    try:
        book = open_book(path)
        return len(book.sheets) == 1 and book.head(ReadOptions(), 5).layout.headers == HEADERS
    except Refused:
        return False
