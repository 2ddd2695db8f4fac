"""Asks for a password where there is someone to ask, and keeps typed ones out of messages."""

import getpass
import os
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from gui_importer.cli import terminal
from gui_importer.errors import Question, Refused, Remedy, Topic
from gui_importer.language import tr

if TYPE_CHECKING:
    from gui_importer.targets import Address

T = TypeVar("T")

VARIABLES = {
    Topic.DB_PASSWORD: "GUI_IMPORTER_DB_PASSWORD",
    Topic.FILE_PASSWORD: "GUI_IMPORTER_FILE_PASSWORD",
    Topic.SSH_SECRET: "GUI_IMPORTER_SSH_PASSWORD",
}
ATTEMPTS = 3

# Loose on purpose: it is the mistyped URL that gets quoted back.
_BEFORE_HOST = re.compile(r"(?:[^:]*:[/\\]+)?[^:]*:(?![/\\])(.+)@", re.DOTALL)
_AS_PARAMETER = re.compile(r"(?:password|passwd|pwd|secret|token|scram_\w+_key)=([^&;\s]+)", re.IGNORECASE)


@dataclass
class Passwords:
    """What the user has typed so far. None leaves it to the environment and the keyring."""

    database: str | None = field(default=None, repr=False)
    file: str | None = field(default=None, repr=False)


def with_passwords(work: Callable[[Passwords], T]) -> T:
    """Call `work`, and again with each password, or trust in an SSH server, that it is refused for lack of."""
    passwords = Passwords()
    asked: list[Topic] = []
    while True:
        try:
            return work(passwords)
        except Refused as refusal:
            question = refusal.question
            if question is None or asked.count(question.topic) == ATTEMPTS:
                raise
            if question.topic is Topic.SSH_HOST:
                _ask_trust(question)
            elif question.topic not in VARIABLES:
                raise
            elif _has_person():
                _ask_password(question, passwords)
            else:
                raise _naming_variable(refusal, VARIABLES[question.topic]) from None
            asked.append(question.topic)


def with_address(db: "str | Address", work: "Callable[[Address], T]") -> T:
    """Call `work` with the address that --db names, ready to connect to."""
    from gui_importer.home.connections import find_address
    from gui_importer.home.passwords import unlocked

    address = find_address(db) if isinstance(db, str) else db
    return with_passwords(lambda typed: work(unlocked(address.with_password(typed.database or address.password))))


def _has_person() -> bool:
    # To Windows, NUL is a terminal too.
    return bool(sys.stdin and sys.stdin.isatty() and (os.name != "nt" or sys.stderr.isatty()))


def _ask_password(question: Question, passwords: Passwords) -> None:
    terminal.say(question.text)
    if question.topic is Topic.DB_PASSWORD:
        passwords.database = getpass.getpass(tr("Database password: "))
    elif question.topic is Topic.FILE_PASSWORD:
        passwords.file = getpass.getpass(tr("File password: "))
    else:
        from gui_importer.home.passwords import give_ssh_secret

        give_ssh_secret(question.subject, getpass.getpass(tr("SSH passphrase or password: ")))


def _ask_trust(question: Question) -> None:
    from gui_importer.home.connections import trust_host
    from gui_importer.home.passwords import known_hosts_file

    if not _has_person():
        advice = tr("To trust it, run this once on a terminal, or add this line to {file}: {line}")
        raise Refused(f"{question.text} {advice.format(file=known_hosts_file(), line=question.subject)}")
    terminal.say(question.text)
    terminal.say(tr("To trust it, type yes or paste the fingerprint."))
    answer = sys.stdin.readline().strip()
    if answer.lower() != "yes" and answer not in question.samples:
        raise Refused(tr("The SSH server was not trusted, so nothing was sent to it."))
    trust_host(question)


def _naming_variable(refusal: Refused, variable: str) -> Refused:
    advice = tr("Give the password in the environment variable {variable}.").format(variable=variable)
    return Refused(str(refusal), None, Remedy(advice))


def hide_passwords(message: str, words: Iterable[str]) -> str:
    """Blank out the password of any URL among `words`, wherever `message` quotes it."""
    for word in words:
        if found := _BEFORE_HOST.match(word):
            for spelling in {found[1], repr(found[1])[1:-1]}:
                message = message.replace(f":{spelling}@", ":***@")
        for secret in _AS_PARAMETER.findall(word):
            message = message.replace(f"={secret}", "=***")
    return message
