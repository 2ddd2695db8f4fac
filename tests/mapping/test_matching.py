from gui_importer.mapping import REASON_HEADER, ROW_HEADER, Profile, knows, mapped_keys, match
from gui_importer.targets import Key
from tests.mapping.making import column, table

BOOK = table(
    "code",
    "unit_price",
    column(name="title", comment="书名"),
    column(name="state", comment="状态：0 停用，1 启用"),
    column(name="total", computed=True),
)


def feeds(headers, target=BOOK, maps=()):
    return match(headers, target, Profile(maps=maps)).feeds


def test_case_spaces_punctuation_width_and_comments_do_not_matter():
    headers = [" ＣＯＤＥ*", "Unit\nPrice", "书 名", "状态", "Remarks", "total"]
    assert feeds(headers) == {0: "code", 1: "unit_price", 2: "title", 3: "state"}


def test_the_closest_spelling_wins():
    assert feeds(["Code!", "code", "书名", "Title"]) == {1: "code", 3: "title"}
    assert feeds(["a b", "AB", "a_b"], table("a_b", "ab")) == {1: "ab", 2: "a_b"}


def test_a_header_that_fits_two_columns_feeds_neither():
    assert feeds(["a b", "#"], table("a-b", "ab", "%")) == {}


def test_equal_claims_clash():
    matching = match(["code", "title", "code"], BOOK, Profile())
    assert (matching.feeds, matching.clashes) == ({1: "title"}, {"code": [0, 2]})


def test_maps_add_to_and_override_automatic_matches():
    headers = ["code", "ISBN", "title", "state"]
    assert feeds(headers, maps=(("isbn", "CODE"), (3, None))) == {1: "code", 2: "title"}
    assert feeds(headers, maps=(("code", "title"), ("title", "code"))) == {0: "title", 2: "code", 3: "state"}
    assert feeds(headers, maps=(("gone", "code"), ("title", "gone"), (1, "total"))) == {
        0: "code",
        2: "title",
        3: "state",
    }


def test_a_near_match_is_only_offered():
    matching = match(["Unit prise", "Video", "Colour"], table("unit_price", "id", "weight"), Profile())
    assert (matching.feeds, matching.near) == ({}, {0: "unit_price"})


def test_the_headers_that_a_report_adds_match_nothing():
    matching = match([ROW_HEADER, REASON_HEADER], table(ROW_HEADER, "why_it_failed"), Profile())
    assert (matching.feeds, matching.near) == ({}, {})


def test_knows():
    known = knows(BOOK, Profile(maps=(("ISBN", "code"),)))
    assert all(map(known, ["Unit Price", "书名", "isbn"]))
    assert not any(map(known, ["Stock list", "", "-"]))


def test_mapped_keys_are_whole_and_not_repeated():
    keys = (Key("p", ("a", "b"), primary=True), Key("u", ("b", "a")), Key("v", ("a", "c")))
    assert mapped_keys(table("a", "b", "c", keys=keys), ["a", "b"]) == [("a", "b")]
