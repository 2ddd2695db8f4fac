"""An option is declared once, and every face takes it from there."""

from enum import Enum

import pytest

from gui_importer.mapping import profile_from_toml, profile_to_toml
from gui_importer.options import (
    OPTIONS,
    Lookup,
    Place,
    Profile,
    Rule,
    as_given,
    profile_with,
    settings_with,
    value_type,
)
from tests.refusals import refused_with


def sample(name):
    declared = OPTIONS[name]
    kind = value_type(declared.type)
    if isinstance(kind, type(Enum)):
        value = list(kind)[-1]
    else:
        value = {bool: True, int: 3, float: 2.5, str: "x=1", Lookup: "sales.region.name"}.get(kind, "Sex (1=M)=sex")
    value = "DD.MM.YY" if name == "date_format" else value
    value = f"price={value}" if declared.place is Place.COLUMN else value
    return [value] if declared.repeatable else value


@pytest.mark.parametrize("name", OPTIONS)
def test_an_option_comes_back_from_a_saved_profile_and_its_settings(name):
    given = {name: sample(name)}
    saved = profile_from_toml(profile_to_toml(profile_with(Profile(), given))).profile
    assert as_given(saved, settings_with(given)) == given


def test_options_add_to_a_profile_or_win_over_it():
    text = """nulls = ["-"]\nkey = ["a"]\nmode = "upsert"\ndate_order = "mdy"\nreading.exact = true\nmap.Old = "qty"
    columns.Price = {rules = ["round"], date_order = "mdy", nulls = ["?"], constant = "1"}"""
    given = {"null": "N/A", "key": "b", "mode": "insert", "date_order": "dmy", "exact": False}
    given |= {"rule": "price=TRUNCATE", "map": {"Cost": "PRICE"}, "constant": {"QTY": "5"}}
    profile = profile_with(profile_from_toml(text).profile, given)
    assert (profile.nulls, profile.key, profile.reading.exact) == (("-", "N/A"), ("b",), False)
    assert (profile.mode, profile.states("mode"), profile.remembered) == ("insert", True, {"decimal"})
    assert profile.maps == (("Old", None), ("Cost", "PRICE"))
    assert profile.columns["Price"].chosen() == {"rules": (Rule.ROUND, Rule.TRUNCATE), "nulls": ("?",)}


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"rule": "qty=rund"}, "--rule: 'rund' is not one of round, truncate, empty"),
        ({"lookup": "qty=region"}, "--lookup: write it as TABLE.COLUMN"),
        ({"map": "qty"}, "--map: write 'qty' as HEADER=COLUMN"),
        ({"map": 5}, "--map: it needs a list"),
        ({"header_row": -1}, "--header-row: it must be 0 or more"),
        ({"exact": "no"}, "--exact: it needs true or false"),
        ({"max_rate": float("nan")}, "--max-rate: it must be more than 0"),
    ],
)
def test_a_bad_value_is_refused_under_its_option_s_name(given, words):
    with refused_with(words):
        profile_with(Profile(), given)
        settings_with(given)
