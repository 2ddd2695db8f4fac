"""Who moves the pieces: the coordinator's own connection, or threads with one each."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Protocol

from gui_importer.errors import Refused
from gui_importer.jobs.staging.route import Route
from gui_importer.jobs.staging.worker import FlagCommits, Moved, Piece, WorkerSession
from gui_importer.runs import Watcher
from gui_importer.runs.journal.format import Header


class Crew(Protocol):
    """The workers that move the pieces of a wave."""

    def size(self) -> int:
        """How many pieces keep it busy."""

    def start(self, pieces: Sequence[Piece]) -> Iterator[Moved]:
        """The work may begin at once. It has ended when the iterator has."""

    def close(self) -> None: ...


class Alone:
    """The crew of one, on the coordinator's own connection."""

    def __init__(self, session: WorkerSession) -> None:
        self._commits = FlagCommits(session)

    def size(self) -> int:
        return 1

    def start(self, pieces: Sequence[Piece]) -> Iterator[Moved]:
        for piece in pieces:
            yield (moved := self._commits.move(piece))
            if moved.stop:
                return

    def close(self) -> None:
        """The connection is the coordinator's."""


class Threads:
    """The crew of threads on this machine, with a connection each."""

    def __init__(self, workers: int, route: Route, header: Header, watcher: Watcher) -> None:
        self._workers, self._route, self._header, self._watcher = workers, route, header, watcher
        self._pool = ThreadPoolExecutor(workers, "worker")
        self._own = threading.local()
        self._sessions: list[WorkerSession] = []

    def size(self) -> int:
        return self._workers

    def start(self, pieces: Sequence[Piece]) -> Iterator[Moved]:
        futures = [self._pool.submit(self._move, piece) for piece in pieces]
        return (future.result() for future in as_completed(futures))

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        for session in self._sessions:
            session.database.close()

    def _move(self, piece: Piece) -> Moved:
        if not hasattr(self._own, "commits"):
            try:
                session = WorkerSession(self._route, self._header, self._watcher)
            except Refused as refused:
                return Moved(stop=str(refused))
            self._own.commits = FlagCommits(session)
            self._sessions.append(session)
        commits: FlagCommits = self._own.commits
        return commits.move(piece)
