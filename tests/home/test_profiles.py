import pytest

from gui_importer.errors import Refused
from gui_importer.home.profiles import load_profile, profiles_for, save_profile
from gui_importer.mapping import ColumnOptions, DateOrder, Lookup, Mode, NameOf, Profile, Rule, profile_from_toml
from gui_importer.sources import ReadOptions

PROFILE = Profile(
    ReadOptions(sheet="二月", header_row=0, delimiter="\t", exact=True),
    maps=(('Sex "1=M"\n', "sex"), ("Remark", None), (2, "day")),
    columns={
        "sex": ColumnOptions(values=(("男", "M"), ("?", "")), nulls=("-",), rules=(Rule.TRUNCATE,)),
        "day": ColumnOptions(date_format="DD.MM.YY", date_order=DateOrder.DMY),
        "region.id": ColumnOptions(lookup=Lookup("sales.region", "name"), constant=""),
        "origin": ColumnOptions(name_of=NameOf.SHEET),
    },
    tz="Asia/Shanghai",
    mode=Mode.UPSERT,
    key=("code",),
    stated=frozenset({"blank"}),
)


def test_a_profile_comes_back_as_it_was_saved_and_is_offered_for_its_headers():
    saved = save_profile("a/b: 供应商", PROFILE, ["Code", "Sex"], "item")
    plain = save_profile("plain", Profile(), ["Sex", "Code"])
    (saved.path.parent / "broken.toml").write_text("[")
    assert load_profile("a/b: 供应商") == load_profile(saved.path) == saved
    assert {each.name for each in profiles_for(["code", "SEX"])} == {saved.name, "plain"}
    assert profiles_for(["Sex", "Code"]) == [plain]
    assert profiles_for(["Code"]) == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("version = 2\nnews = 1", "later version"),
        ('mode = "upsurt"', "at mode: 'upsurt'"),
        ('password = "x"', "at password: there is no such key"),
        ('key = "code"', "at key: it needs a list"),
        ("[reading]\nshet = 1", "at reading.shet"),
        ("[reading]\nheader_row = -1", "at reading.header_row"),
        ("[map]\nSex = 1", "at map.Sex"),
        ('[map_by_position]\nA = "x"', "at map_by_position.A"),
        ('[columns.v]\nrules = ["rund"]', r"at columns.v.rules\[0\]"),
        ("[columns.v]\nconstant = 5", "at columns.v.constant: it needs text"),
        ('[columns.v]\nlookup = "region"', "at columns.v.lookup"),
        ('[columns.v]\ndate_format = "TT.MM.JJJJ"', "at columns.v.date_format"),
        ("mode = ", "not valid TOML"),
    ],
)
def test_a_mistake_names_its_key(text, words):
    with pytest.raises(Refused, match=words):
        profile_from_toml(text)
