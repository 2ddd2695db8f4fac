"""Pieces as Dask tasks. A task keeps nothing between calls, so it can run on any worker, and again on another."""

import ipaddress
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any
from urllib.parse import urlsplit

from gui_importer import __version__
from gui_importer.errors import Refused, logged
from gui_importer.home.passwords import unlocked
from gui_importer.jobs.staging.route import Route
from gui_importer.jobs.staging.worker import FlagCommits, Moved, Piece, WorkerSession
from gui_importer.language import tr
from gui_importer.runs import Watcher
from gui_importer.runs.journal.format import Header
from gui_importer.runs.write.session import PATIENCE_SECONDS
from gui_importer.targets import Address

_CONNECT_SECONDS = 10
_STOP_SECONDS = 10  # that tasks get to end by themselves, once the run is to stop


class _Task:
    """Dask logs the arguments of a task that fails, and walks through those it knows. This shows it nothing."""

    def __init__(self, route: Route, header: Header, piece: Piece, with_secrets: bool) -> None:
        self.version, self.header, self.piece, self.with_secrets = __version__, header, piece, with_secrets
        self.route = route if with_secrets else replace(route, address=Address.as_written(str(route.address)))


def move_piece(task: _Task) -> Moved:
    if task.version != __version__:
        text = tr("A worker has version {theirs} of the program, and this machine has {ours}.")
        return Moved(stop=text.format(theirs=__version__, ours=task.version))
    route = task.route if task.with_secrets else replace(task.route, address=unlocked(task.route.address))
    try:
        with WorkerSession(route, task.header, Watcher()) as session:
            return FlagCommits(session).move(task.piece)
    except Refused as refused:
        hint = tr("The cluster has no TLS, so each worker takes its passwords from its own environment.")
        return Moved(stop=str(refused) if task.with_secrets else f"{refused} {hint}")


def is_private(address: str) -> bool:
    """Whether what is sent to this Dask address is encrypted, or stays inside one computer."""
    url = urlsplit(address if "://" in address else f"tcp://{address}")
    if url.scheme in ("tls", "wss", "inproc") or url.hostname == "localhost":
        return True
    try:
        return ipaddress.ip_address(url.hostname or "").is_loopback
    except ValueError:
        return False


class Cluster:
    """The crew of a Dask cluster's workers."""

    def __init__(self, address: str, route: Route, header: Header, watcher: Watcher) -> None:
        """Raises `Refused`."""
        try:
            import distributed
        except ImportError:
            raise Refused(tr("It needs Dask: pip install '.[cluster]'"), about="cluster") from None
        # It logs a traceback when it loses the scheduler, which the run says in a sentence.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        self._dask: Any = distributed
        self._route, self._header, self._watcher = route, header, watcher
        self._numbers = count(1)
        try:
            self._client = self._dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError):
            raise Refused(tr("No Dask scheduler answers at {address}.").format(address=address)) from None

    def size(self) -> int:
        # More pieces than threads, so that a worker that joins finds some.
        return max(2 * self._threads(), 4)

    def start(self, pieces: Sequence[Piece]) -> Iterator[Moved]:
        if self._client.status != "running":
            return iter([Moved(stop=tr("The connection to the Dask scheduler was lost."))])
        private = self._is_private()
        futures = {
            self._client.submit(
                move_piece,
                _Task(self._route, self._header, piece, private),
                key=f"integrate-{self._header.token}-{next(self._numbers)}",
            )
            for piece in pieces
        }
        return self._gather(futures)

    def close(self) -> None:
        with logged(OSError):
            self._client.close()

    def _is_private(self) -> bool:
        """A scheduler that is called on loopback may listen elsewhere too, which its own address then shows."""
        with logged(OSError, KeyError):
            scheduler = self._client.scheduler.address, self._client.scheduler_info()["address"]
            return all(map(is_private, [*scheduler, *self._client.nthreads()]))
        return False

    def _threads(self) -> int:
        try:
            return sum(self._client.nthreads().values()) if self._client.status == "running" else 0
        except OSError:
            return 0

    def _gather(self, futures: set[Any]) -> Iterator[Moved]:
        manned = unstopped = time.monotonic()
        said = False
        while futures:
            with suppress(Exception):  # the usual timeout, or a task's own error, which `_result` tells
                self._dask.wait(futures, timeout=1, return_when="FIRST_COMPLETED")
            for future in [future for future in futures if future.done()]:
                if moved := self._result(future):
                    futures.remove(future)
                    yield moved
            now, stopping = time.monotonic(), self._watcher.should_stop()
            unstopped = unstopped if stopping else now
            if not futures or self._threads():
                manned, said = now, False
            elif not said:
                self._watcher.on_wait(tr("Waiting for a Dask worker."))
                said = True
            if now - unstopped > _STOP_SECONDS or (stopping and said):
                yield Moved(stop=tr("Stopped on request."))
                return
            if now - manned > PATIENCE_SECONDS:
                yield Moved(stop=tr("The Dask cluster has no worker."))
                return

    def _result(self, future: Any) -> Moved | None:
        """None if the result died with its worker, and is being made again."""
        try:
            moved: Moved = future.result(timeout=5)
        except TimeoutError:
            return None
        except Exception as error:
            text = tr("The Dask cluster could not do a shard ({error}).")
            return Moved(stop=text.format(error=f"{type(error).__name__}: {error}".partition("\n")[0]))
        return moved
