"""Keeping and skipping rows, rules for the next file, paging, and the reading of a version 1 plan."""

import random
from dataclasses import replace

import pytest

from gui_importer.sources import (
    Flaw,
    Pages,
    ReadOptions,
    Role,
    Roles,
    RowChoices,
    as_first_read,
    choose_rows,
    every_row,
    lasting_reading,
    open_book,
    seen_rows,
    spans_of,
)
from tests.refusals import refused_with
from tests.sources.files import read, text_file, workbook

MARCH = """day,what,amount
,Balance on 29.02.2024,100
2024-03-01,Wage,900
2024-03-02,Internal transfer,-20
2024-03-05,Bus,-3
2024-03-06,Bus,-4
,Total,873
Note: checked on 2 April,,
"""
APRIL = """day,what,amount
,Balance on 31.03.2024,973
2024-04-01,Bus,-3
2024-04-02,Wage,900
2024-04-03,Shop,-50
2024-04-04,Internal transfer,-75
2024-04-05,Bus,-3
,Total,769
Source: the bank,,
"""


@pytest.mark.parametrize(
    ("options", "flaws"),
    [
        ({}, {2: "balance", 7: "totals", 8: "note"}),
        ({"exact": True}, {}),
        ({"keep_rows": ("all",)}, {}),
        ({"keep_rows": ("2, 7-8",), "skip_rows": ("4，5",)}, {4: "unwanted", 5: "unwanted"}),
        ({"skip_rows": ("doubtful",), "keep_rows": ("2",)}, {7: "totals", 8: "unwanted"}),
        ({"keep_rows": ("all",), "skip_rows": ("note", "text:bus")}, {5: "unwanted", 6: "unwanted", 8: "unwanted"}),
        ({"keep_rows": ("2-8",), "skip_rows": ("7",)}, {7: "totals"}),
    ],
)
def test_the_user_has_the_last_word(tmp_path, options, flaws):
    assert read(text_file(tmp_path, MARCH), **options).flaws == flaws


@pytest.mark.parametrize("given", ["eight", "all", "-3", "text:"])
def test_what_names_no_rows_is_refused(tmp_path, given):
    with refused_with(f"--skip-rows: '{given}' names no rows"):
        read(text_file(tmp_path, MARCH), skip_rows=(given,))


def test_numbers_that_miss_the_table_are_pointed_out(tmp_path):
    assert "does nothing: 1, 20-25." in read(text_file(tmp_path, MARCH), skip_rows=("1,3,20-25",)).notes


def test_choices_become_rules_that_hold_for_the_next_file(tmp_path):
    options = ReadOptions(keep_rows=("2",), skip_rows=("4-5,8",))
    rules = open_book(text_file(tmp_path, MARCH)).source(options).lasting(options)
    assert rules.options.keep_rows == ("text:Balance on #.#.#",)
    assert rules.options.skip_rows == ("text:Internal transfer", "note")
    assert rules.forgotten == (5,)  # the other bus fare was not skipped
    assert read(text_file(tmp_path, APRIL), **vars(rules.options)).flaws == {6: "unwanted", 8: "totals", 9: "unwanted"}


def test_rows_are_chosen_and_taken_back_in_any_order():
    rng, options, wanted = random.Random(2), ReadOptions(skip_rows=("note",)), {}
    for _ in range(200):
        numbers, keep = rng.sample(range(1, 40), rng.randrange(12)), rng.choice([True, False, None])
        options = choose_rows(options, spans_of(numbers), keep)
        wanted |= dict.fromkeys(numbers, keep)
        choices = RowChoices(options)
        for selection, kept in ((choices.keep, True), (choices.skip, False)):
            assert set(filter(selection.has_number, range(50))) == {n for n in wanted if wanted[n] is kept}
    assert choices.skip.rules == ["note"]


@pytest.mark.parametrize(
    ("cells", "lasting", "skipped", "forgotten"),
    [
        ("A1:B4", "A:B", ("note",), ()),
        ("A1:B3", "A:B", ("note",), (4,)),
        ("D1:E3", "D:E", (), ()),
        ("D1:E", "D:E", (), ()),
    ],
)
def test_a_range_gets_room_to_grow(tmp_path, cells, lasting, skipped, forgotten):
    lines = "item,qty,,town,people\nsaw,1,,Ur,5\naxe,2,,Ys,6\nawl,7,,,\n\nNote: counted on the last day.,,,,"
    rules = lasting_reading(open_book(text_file(tmp_path, lines)), ReadOptions(range=cells))
    assert (rules.options.range, rules.options.skip_rows, rules.forgotten) == (lasting, skipped, forgotten)


def test_subtotals_are_found_wherever_a_page_ends_and_any_row_can_be_shown(tmp_path, monkeypatch):
    monkeypatch.setattr("gui_importer.sources.pages._TEXT_IN_MEMORY", 1000)
    rng, lines, wanted, total = random.Random(1), ["item,unit,qty,price"], {}, 0
    while len(lines) < 10_000:
        lines.append(f"第{len(wanted) % 9 + 1}类 五金,,,")
        wanted[len(lines)] = Flaw.HEADING
        amounts = [rng.randrange(1, 99) for _ in range(rng.randrange(1, 60))]
        lines += [f"part,{'box' * (rng.random() > 0.1)},{qty},{rng.random():.2f}" for qty in amounts]
        lines.append(f"小计,,{sum(amounts)},")
        wanted[len(lines)], total = Flaw.TOTALS, total + sum(amounts)
    lines.append(f"合计,,{total},")
    wanted[len(lines)] = Flaw.TOTALS
    book = open_book(text_file(tmp_path, "\n".join(lines)))
    source = book.source(ReadOptions())
    roles, pages = Roles(source), Pages(every_row(book, source.layout.options, 4))
    assert roles.flaws == wanted
    headings = len(wanted) // 2
    assert roles.counts == {"record": len(lines) - 1 - len(wanted), "doubtful": headings, "skipped": headings + 1}
    assert [roles.role(number) for number in (1, 2, 3)] == [None, Role.DOUBTFUL, Role.RECORD]
    for at in (9000, 8950, 8191, 8192, 0, len(lines) - 1, *range(0, 9000, 255)):
        assert (pages.numbers[at], ",".join(cell or "" for cell in pages.cells(at))) == (at + 1, lines[at])


def test_hidden_rows_are_shown_with_their_roles(tmp_path):
    book = open_book(workbook(tmp_path, [["item", "qty"], ["bolt", 4], ["nut", 9], ["saw", 2]], hidden=[3, 4]))
    rows = seen_rows(book.source(ReadOptions(skip_hidden=True, keep_rows=("4",))))
    assert [(row.hidden, row.role) for row in rows] == [(False, "record"), (True, "skipped"), (True, "record")]


@pytest.mark.parametrize(
    "notes",
    [
        ["Rows 8-9 hold totals and are skipped.", "Rows 11-12 are notes below the table and are left out."],
        ["第 8-9 行是合计，已跳过。", "第 11-12 行是表格下方的备注，不导入。"],
        ["第 8-9 列是總計，已略過。", "第 11-12 列是表格下方的附註，不匯入。"],
    ],
)
def test_a_version_1_plan_gives_the_rows_that_it_gave(tmp_path, notes):
    text = "item,qty\nTools:,\nsaw,2\nSubtotal,2\nitem,qty\n---,---\naxe,3\nTotal,5\nAverage,2.5\n\nNote: x,\ny,\n"
    book = open_book(text_file(tmp_path, text))
    layout = replace(book.source(ReadOptions()).layout, has_roles=False)
    roles = {row.number: row.role for row in seen_rows(book.source_by(as_first_read(layout, notes)))}
    assert roles == dict.fromkeys((2, 3, 4, 6, 7), "record") | {8: "skipped", 9: "skipped"}
