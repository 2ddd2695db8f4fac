"""An import in a process of its own, which is killed at a chosen step."""

import multiprocessing
import os
import signal
import threading

from gui_importer import runs
from gui_importer.runs.journal.entry import JournalEntry
from gui_importer.runs.write.session import Session

# Each is a step twice: before the call, and after it.
STEPS = [(JournalEntry, "add"), (Session, "commit"), (JournalEntry, "land"), (JournalEntry, "set_undoing")]


def killed(work, step, delay=None, more_steps=()):
    """Call `work` and kill its process at that step, or `delay` seconds after it. False if it ended first."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "psycopg", "pymysql", "gui_importer.jobs.server"])
    process = context.Process(target=_work_until_killed, args=(work, step, delay, dict(os.environ), more_steps))
    process.start()
    process.join(120)
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


def start(request):
    runs.start(runs.prepare(request))


def _work_until_killed(work, step, delay, environment, more_steps):
    os.environ.update(environment)
    left = [step]

    def count():
        left[0] -= 1
        if left[0] == -1 and delay is None:
            os.kill(os.getpid(), signal.SIGKILL)
        elif left[0] == -1:
            threading.Timer(delay, os.kill, [os.getpid(), signal.SIGKILL]).start()

    def counted(call):
        def wrapper(*arguments, **options):
            count()
            result = call(*arguments, **options)
            count()
            return result

        return wrapper

    for owner, name in (*STEPS, *more_steps):
        setattr(owner, name, counted(getattr(owner, name)))
    work()
    os._exit(0)
