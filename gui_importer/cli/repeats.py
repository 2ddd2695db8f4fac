"""Refuses an option that takes one value and is given twice. Typer would keep the last, and say nothing."""

from functools import partial
from typing import Any

from gui_importer.errors import Refused
from gui_importer.language import tr


def refuse_repeats(command: Any) -> None:
    """In this command and all beneath it."""
    command.parse_args = partial(_parse, command, command.parse_args)
    for inner in getattr(command, "commands", {}).values():
        refuse_repeats(inner)


def _parse(command: Any, parse: Any, context: Any, words: list[str]) -> Any:
    _, _, given = command.make_parser(context).parse_args(list(words))
    for option in () if context.resilient_parsing else given:
        if given.count(option) > 1 and not (option.multiple or option.is_flag):
            raise Refused(tr("{name} is given more than once, but takes one value.").format(name=option.opts[0]))
    return parse(context, words)
