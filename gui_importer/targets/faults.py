"""A database's error, explained in the same terms for every database."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum

from gui_importer.errors import Cancelled, Refused
from gui_importer.language import tr
from gui_importer.stepping import Blame, Diagnosis


class Cause(StrEnum):
    """Why a row was refused."""

    DUPLICATE = "duplicate"
    NO_PARENT = "no-parent"
    REFERRED_TO = "referred-to"
    CHECK = "check"
    REQUIRED = "required"
    POLICY = "policy"
    DROPPED = "dropped"
    OTHER = "refused"


@dataclass(eq=False)
class Fault(Exception):
    """A database's error, with who is to blame. Every adapter raises it in place of its driver's errors."""

    blame: Blame
    message: str  # the database's own
    cause: Cause = Cause.OTHER
    constraint: str | None = None
    columns: tuple[str, ...] = ()
    index: int | None = None  # the row that the error names, among those sent
    kept: int = 0  # rows before it that stayed, in a table without transactions
    code: int | str | None = None  # the database's own
    unknown: bool = False  # fatal, unless an experiment shows that it is a row's
    missing_object: bool = False  # it speaks of a table, column or function that is not as some SQL expects
    ended_transaction: bool = False  # it took the earlier tries with it

    def __str__(self) -> str:
        return self.message

    @property
    def headline(self) -> str:
        return self.message.partition("\n")[0].rstrip(". ")


class Interrupted(Fault, Cancelled):
    """The user stopped a wait. To work that writes it is like a lost connection; other work is cancelled."""

    def __init__(self) -> None:
        super().__init__(Blame.TRANSIENT, tr("stopped on request"))


def diagnose(error: Exception) -> Diagnosis:
    """For `stepping`. What is not the database's doing is never a row's fault."""
    return Diagnosis(error.blame, error.index, error.kept) if isinstance(error, Fault) else Diagnosis(Blame.FATAL)


def dropped(index: int | None = None) -> Fault:
    """The database raised no error, but wrote fewer records than it was sent."""
    return Fault(Blame.ROW, tr("The statement succeeded and wrote no record."), Cause.DROPPED, index=index)


def rolled_back() -> Fault:
    return Fault(Blame.TRANSIENT, tr("the database rolled the transaction back"))


@contextmanager
def refusing(text: str = "", **fields: object) -> Iterator[None]:
    """For work that leaves nothing half done, where any fault is a refusal: `text`, with the fault as {message}."""
    try:
        yield
    except Interrupted:
        raise
    except Fault as fault:
        text = text or tr("The database could not be read: {message}.")
        raise Refused(text.format(message=fault.headline, **fields)) from None
