"""Asks for a password where there is someone to ask, and keeps typed ones out of messages."""

import getpass
import os
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from gui_importer.cli import terminal
from gui_importer.errors import Refused, Topic
from gui_importer.language import tr

T = TypeVar("T")

VARIABLES = {Topic.DB_PASSWORD: "GUI_IMPORTER_DB_PASSWORD", Topic.FILE_PASSWORD: "GUI_IMPORTER_FILE_PASSWORD"}
ATTEMPTS = 3

# Loose on purpose: it is the mistyped URL that gets quoted back.
_BEFORE_HOST = re.compile(r"(?:[^:]*:[/\\]+)?[^:]*:(?![/\\])(.+)@", re.DOTALL)
_AS_PARAMETER = re.compile(r"(?:password|passwd|pwd)=([^&;\s]+)", re.IGNORECASE)


@dataclass
class Passwords:
    """What the user has typed so far. None leaves it to the environment and the keyring."""

    database: str | None = field(default=None, repr=False)
    file: str | None = field(default=None, repr=False)


def with_passwords(work: Callable[[Passwords], T]) -> T:
    """Call `work`, and again with each password that it is refused for lack of."""
    passwords = Passwords()
    asked: list[Topic] = []
    while True:
        try:
            return work(passwords)
        except Refused as refusal:
            question = refusal.question
            if question is None or question.topic not in VARIABLES or asked.count(question.topic) == ATTEMPTS:
                raise
            topic = question.topic
            if not (sys.stdin and sys.stdin.isatty()):
                raise _naming_variable(refusal, VARIABLES[topic]) from None
            terminal.say(question.text)
            asked.append(topic)
        if topic is Topic.DB_PASSWORD:
            passwords.database = getpass.getpass(tr("Database password: "))
        else:
            passwords.file = getpass.getpass(tr("File password: "))


def _naming_variable(refusal: Refused, variable: str) -> Refused:
    if variable in str(refusal):
        return refusal
    advice = tr("Give the password in the environment variable {variable}.").format(variable=variable)
    return Refused(f"{refusal} {advice}")


def file_password(passwords: Passwords) -> str | None:
    """The typed password, else the environment's, for commands that need not load `runs`."""
    return passwords.file or os.environ.get(VARIABLES[Topic.FILE_PASSWORD])


def hide_passwords(message: str, words: Iterable[str]) -> str:
    """Blank out the password of any URL among `words`, wherever `message` quotes it."""
    for word in words:
        if found := _BEFORE_HOST.match(word):
            for spelling in {found[1], repr(found[1])[1:-1]}:
                message = message.replace(f":{spelling}@", ":***@")
        for secret in _AS_PARAMETER.findall(word):
            message = message.replace(f"={secret}", "=***")
    return message
