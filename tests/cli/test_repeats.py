"""No option that is given twice drops a value in silence."""

import pytest
import typer

from gui_importer.cli.commands.app import app
from gui_importer.errors import Refused
from gui_importer.options import OPTIONS, Place, Profile, profile_with
from tests.cli.running import run


def options_of(command, path=()):
    for each in command.params:
        if each.param_type_name == "option" and not each.is_flag:
            yield path, command, each
    for name, inner in getattr(command, "commands", {}).items():
        yield from options_of(inner, (*path, name))


def test_every_option_of_every_command_keeps_both_values_or_is_refused_by_name():
    found = list(options_of(typer.main.get_command(app)))
    assert {("import",), ("rollup", "show")} <= {path for path, _, _ in found}
    for path, command, option in found:
        name = option.opts[0]
        words = [name, "1", f"{name}=2"]
        if option.multiple:
            given, _, _ = command.make_parser(typer.Context(command)).parse_args(words)
            assert given[option.name] == ["1", "2"]
        else:
            result = run(*path, *words)
            assert (result.status, result.err) == (2, f"{name} is given more than once, but takes one value.\n")


TWO_VALUES = {
    "map": ("x", "y"),
    "constant": ("x", "y"),
    "date_format": ("DD.MM.YY", "MM.DD.YY"),
    "lookup": ("t.x", "t.y"),
    "name_of": ("file", "sheet"),
}


@pytest.mark.parametrize(
    "name", [name for name, each in OPTIONS.items() if name == "map" or (each.place is Place.COLUMN and name != "rule")]
)
def test_two_values_for_one_column_are_refused(name):
    first, second = TWO_VALUES.get(name, ("x", "y"))
    assert profile_with(Profile(), {name: [f"a={first}", f"a={first}", f"b={second}"]}) != Profile()
    with pytest.raises(Refused, match="a is given two values") as refusal:
        profile_with(Profile(), {name: [f"a={first}", f"a={second}"]})
    assert refusal.value.about == name
