"""Typer words its help and its complaints in English only. This puts them into the user's language."""

import re
from typing import Any

import typer

from gui_importer.language import Language, current, tr


def translate_help(command: Any) -> None:
    if current() is not Language.ENGLISH:
        command.context_class = _Context
        for inner in getattr(command, "commands", {}).values():
            translate_help(inner)


def complaint(message: str) -> str:
    """One that is not known here stays as Typer worded it."""
    if current() is Language.ENGLISH:
        return message
    for pattern, text in _complaints().items():
        if found := re.fullmatch(pattern, message, re.DOTALL):
            fields = found.groupdict()
            if "problem" in fields:
                fields["problem"] = complaint(fields["problem"])
            return text.format_map(fields)
    return message


def _complaints() -> dict[str, str]:
    mistyped = tr("{problem} Did you mean {near}?")
    return {
        r"(?P<problem>No such command .*\.) Did you mean (?P<near>.*)\?": mistyped,
        r"(?P<problem>No such option: .*) \(Possible options: (?P<near>.*)\)": mistyped,
        r"No such command (?P<name>.*)\.": tr("There is no command {name}."),
        r"No such option: (?P<name>.*)": tr("There is no option {name}."),
        r"Missing command\.": tr("A command is needed."),
        r"Missing (?:option|argument) (?P<name>'[^']*')\..*": tr("{name} is needed."),
        r"Option (?P<name>.*) requires an argument\.": tr("{name} needs a value."),
        r"Option (?P<name>.*) does not take a value\.": tr("{name} takes no value."),
        r"Got unexpected extra argument\(s\) \((?P<words>.*)\)": tr("These words are left over: {words}."),
        r"Invalid value for (?P<part>'[^']*'): (?P<problem>.*)": tr("{part}: {problem}"),
        r"Value error, (?P<value>.*) is not one of (?P<choices>.*)\.": tr("{value} is not one of {choices}."),
        r"Input should be a valid integer.*": tr("It must be a whole number."),
        r"Input should be a valid number.*": tr("It must be a number."),
        r"Input should be greater than or equal to (?P<least>.*)": tr("It must be {least} or more."),
    }


class _Context(typer.Context):
    def get_help(self) -> str:
        # Typer would wrap by counting characters, and a Chinese one is twice as wide.
        self.terminal_width = 1000
        text = super().get_help()
        for english, own in {
            "Usage: ": tr("Usage: "),
            "\nArguments:\n": "\n" + tr("Arguments:") + "\n",
            "\nOptions:\n": "\n" + tr("Options:") + "\n",
            "\nCommands:\n": "\n" + tr("Commands:") + "\n",
            "required]": tr("required") + "]",
            "Show this message and exit.": tr("Show this message and exit."),
        }.items():
            text = text.replace(english, own)
        return text
