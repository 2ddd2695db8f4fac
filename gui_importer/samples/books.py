"""Invented books, and the things that go wrong with them in a real list."""

import datetime as dt
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from gui_importer.sources import Cell, ErrorCell

HEADERS = ("ISBN", "Title", "Publisher", "Shelf", "Price", "Stock", "Published", "In print")
SHELVES = tuple(f"{aisle}-{bay:02}" for aisle in "ABCDEF" for bay in range(1, 21))
TITLE_LENGTH = 80

_TITLES = (
    *(
        f"{opening} {quality} {thing}"
        for opening in ("The", "Beyond the", "Letters from the", "A Map of the", "Return to the", "Songs of the")
        for quality in ("Silent", "Winter", "Paper", "Copper", "Distant", "Drowned", "Amber", "Northern", "Salt")
        for thing in ("Harbour", "Orchard", "Lighthouse", "Archive", "Valley", "Café", "Railway", "Garden", "Island")
    ),
    *(
        f"{place}的{thing}{ending}"
        for place in ("南方", "雨季", "山谷里", "旧城", "海边", "云上", "长街", "冬天")
        for thing in ("灯塔", "邮局", "茶馆", "星图", "车站", "花园", "钟表匠")
        for ending in ("", "（修订版）", "：十二个故事", "与少年")
    ),
)
_PUBLISHERS = (
    "Quillmoor Press",
    "Tern & Teasel",
    "Fenwhistle Books",
    "Low Tide Editions",
    "青苔纸舟书局",
    "半亩星出版社",
)
_FIRST_DAY = dt.date(1985, 1, 1).toordinal()
_DAYS = 40 * 365


class SampleBook(NamedTuple):
    """One row of the list, as cells."""

    isbn: Cell
    title: Cell
    publisher: Cell
    shelf: Cell
    price: Cell
    stock: Cell
    published: Cell
    in_print: Cell


def invent(index: int, random: Random) -> SampleBook:
    """A sound book, whose ISBN depends on `index` alone."""
    draw = random.random  # several times quicker than choice() and randrange()
    return SampleBook(
        isbn=f"979-{index + 100_000_000}-{index % 10}",
        title=_TITLES[int(draw() * len(_TITLES))],
        publisher=_PUBLISHERS[int(draw() * len(_PUBLISHERS))],
        shelf=SHELVES[int(draw() * len(SHELVES))],
        price=(300 + int(draw() * 12_000)) / 100,
        stock=float(int(draw() * 500)),
        published=dt.date.fromordinal(_FIRST_DAY + int(draw() * _DAYS)),
        in_print=draw() < 0.8,
    )


Change = Callable[[SampleBook], SampleBook]

# Seen from the column's type, before anything is sent.
PLAIN_FAULTS: tuple[Change, ...] = (
    lambda book: book._replace(price="on request"),
    lambda book: book._replace(title=None),
    lambda book: book._replace(published="2023-02-30"),
    lambda book: book._replace(stock=2.5),
    lambda book: book._replace(price=ErrorCell("#N/A")),
    lambda book: book._replace(title=f"{book.title}: " + "with a new preface, notes and maps, " * 3 + "complete"),
    lambda book: book._replace(in_print="maybe"),
)

# Well-formed values that only the table's CHECK constraints refuse.
CHECK_FAULTS: tuple[Change, ...] = (
    lambda book: book._replace(stock=-3.0),
    lambda book: book._replace(price=0.0),
)

# These rows get in, and are listed as corrected.
BLEMISHES: tuple[Change, ...] = (
    lambda book: book._replace(title=f" {book.title}  "),
    lambda book: book._replace(stock="１２"),
    lambda book: book._replace(price=f"¥{book.price:.2f}"),
    lambda book: book._replace(isbn=f"{book.isbn}\N{NO-BREAK SPACE}"),
)
