"""Errors that are meant for users: each message is a whole sentence and holds no password."""

from dataclasses import dataclass, field
from enum import StrEnum


class Topic(StrEnum):
    """What a question is about. The window asks it; the command line's message names the option."""

    SHEET = "sheet"
    HEADER_ROW = "header-row"
    ENCODING = "encoding"
    DELIMITER = "delimiter"
    FILE_PASSWORD = "file-password"
    DB_PASSWORD = "db-password"
    SSH_SECRET = "ssh-secret"  # answered with `give_ssh_secret`
    SSH_HOST = "ssh-host"  # answered with `trust_host`
    WEAKER_TLS = "weaker-tls"  # answered with `accept_weaker`
    DATE_ORDER = "date-order"
    DECIMAL = "decimal"
    ZONE = "tz"
    KEY = "key"
    AGAIN = "again"  # its subject, if any, is a run that could be undone first
    DOUBT = "doubt"
    ANYWAY = "anyway"


@dataclass(frozen=True)
class Question:
    """Something that only the user can settle.

    `text` puts it without naming a command-line option. `samples` are the user's own values, and
    `choices` gives, for each answer, how those samples would then be read.
    """

    topic: Topic
    text: str
    column: str | None = None
    samples: tuple[str, ...] = ()
    choices: dict[str, tuple[str, ...]] = field(default_factory=dict)
    subject: str = ""  # what the answer is filed under: an SSH account, a line for known_hosts, a server


class Refused(Exception):
    """The work was not begun, and nothing was written. With a `question`, an answer lets it begin."""

    def __init__(self, message: str, question: Question | None = None) -> None:
        super().__init__(message)
        self.question = question


class Cancelled(Exception):
    """The user gave up waiting, before anything was written."""
