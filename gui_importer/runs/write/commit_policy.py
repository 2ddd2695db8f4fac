"""What the write loop asks of a file's run and of a staging job, and what it hands them to commit."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from gui_importer.runs.results import Counts, ListedRow, Try
from gui_importer.runs.rows.row import Row
from gui_importer.runs.write.session import Session
from gui_importer.runs.write.writer import Writer


class StartOver(Exception):
    """Raised once the open transaction has been rolled back, so that the loop recovers and asks for its rows anew."""


@dataclass
class Pending:
    """The rows that have been settled since the last commit, and the tries that it took."""

    rows: list[Row] = field(default_factory=list)
    tries: list[Try] = field(default_factory=list)
    failed: int = 0  # of the rows
    kept_tries: int = 0  # those that succeeded
    began: float | None = None  # the first try, on the monotonic clock

    def tally(self, with_handles: bool) -> tuple[Counts, list[ListedRow]]:
        """What the rows add to the run's counts, and those of them that are to be listed."""
        rows = self.rows
        listed = [row.listed(with_handles) for row in rows if row.was or row.failures or row.repairs or row.updates]
        if rows and rows[0].was:  # a re-import: they were counted before
            return Counts.of(listed) - Counts.of([row.was for row in rows if row.was]), listed
        outcomes = {str(outcome): count for outcome, count in Counter([row.outcome for row in rows]).items()}
        return Counts(**outcomes, corrected=sum(bool(row.corrections) for row in listed)), listed


class CommitPolicy(ABC):
    """How a run records which rows are settled, so that after any fault it knows which remain.

    A file's run has a witness in the journal (`JournalCommits`), and a staging job a flag on each row (`FlagCommits`).
    """

    session: Session
    last_try = 0  # the number of the last one that was committed
    holds_open = False  # the database's transaction lasts through every `commit`

    @abstractmethod
    def recover(self) -> Writer:
        """Before the first try and after a fault: find out whether the last commit landed. Gives a new writer."""

    @abstractmethod
    def remaining(self) -> Iterable[list[Row]]:
        """The rows that are not yet committed, in chunks. The loop commits each chunk before it takes the next."""

    def begin(self) -> None:
        """Before the first try after a commit."""
        self.session.begin()

    def after_write(self, rows: list[Row]) -> None:  # noqa: B027
        """Within a try, whose `rows` have been written. A `Fault` fails the try."""

    def failures_allowed(self) -> float:
        """How many more rows may fail, counting from the last commit."""
        return math.inf

    def is_due(self, pending: Pending) -> bool:
        """Whether to commit now, sooner than the loop would."""
        return False

    @abstractmethod
    def commit(self, pending: Pending, notes: list[str]) -> None:
        """Make the rows last, together with the record that they are settled. `notes` are for the summary."""

    @abstractmethod
    def forget(self) -> None:
        """One row has cost the open transaction, so all since the last commit is known to be rolled back."""

    def finish(self) -> None:  # noqa: B027
        """After the last row. A `Fault` is waited out like any other."""
