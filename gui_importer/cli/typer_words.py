"""Typer words its help and its complaints in English only. This puts them into the user's language."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import typer

from gui_importer.language import Language, current, tr


def translate(command: Any) -> None:
    if current() is not Language.ENGLISH:
        command.context_class = _Context
        command.allow_extra_args = True  # `_Context` complains of them instead
        for inner in getattr(command, "commands", {}).values():
            translate(inner)


def complaint(error: Any, words: Sequence[str]) -> str:
    """Typer keeps its errors' classes private, so they are told by their fields. Any other stays in English."""
    if current() is Language.ENGLISH:
        return str(error.format_message())
    if hasattr(error, "possibilities"):
        return _mistyped(tr("There is no option {name}."), error.option_name, error.possibilities)
    if name := getattr(error, "option_name", None):
        has_value = any(word.startswith(f"{name}=") for word in words)
        return (tr("{name} takes no value.") if has_value else tr("{name} needs a value.")).format(name=name)
    if parameter := getattr(error, "param", None):
        if not error.message:
            return tr("{name} is needed.").format(name=parameter.get_error_hint())
        return tr("{part}: {problem}").format(part=parameter.get_error_hint(), problem=_bad_value(error))
    if (context := getattr(error, "ctx", None)) and (commands := getattr(context.command, "commands", None)):
        for word in [word for word in words if not word.startswith("-")][context.command_path.count(" ") :]:
            return _mistyped(tr("There is no command {name}."), word, get_close_matches(word, commands))
        return tr("A command is needed.")
    return str(error.format_message())


def _mistyped(text: str, name: str, near: Sequence[str] | None) -> str:
    problem = text.format(name=name)
    return tr("{problem} Did you mean {near}?").format(problem=problem, near=", ".join(near)) if near else problem


def _bad_value(error: Any) -> str:
    """Typer checks values with Pydantic, whose errors have codes."""
    match getattr(error.__cause__, "errors", list)():
        case [{"type": "int_parsing"}]:
            return tr("It must be a whole number.")
        case [{"type": "float_parsing"}]:
            return tr("It must be a number.")
        case [{"type": "greater_than_equal", "ctx": {"ge": least}}]:
            return tr("It must be {least} or more.").format(least=least)
        case [{"type": "value_error", "input": value}] if choices := _choices(error.param):
            return tr("{value} is not one of {choices}.").format(value=repr(value), choices=", ".join(choices))
    return str(error.message)


def _choices(parameter: Any) -> list[str]:
    return [item.value for item in parameter.shell_complete(None, "")]


class _Context(typer.Context):
    def invoke(self, *arguments: Any, **keywords: Any) -> Any:
        if self.args:
            self.fail(tr("These words are left over: {words}.").format(words=" ".join(self.args)))
        return super().invoke(*arguments, **keywords)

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
            "Install completion for the current shell.": tr("Install completion for the current shell."),
            "Show completion for the current shell, to copy it or customize the installation.": tr(
                "Show completion for the current shell, to copy it or customize the installation."
            ),
        }.items():
            text = text.replace(english, own)
        return text
