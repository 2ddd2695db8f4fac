"""What an SSH tunnel may ask, whichever work opens it: whether to trust the server, and for a password."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from gui_importer.errors import Question, Topic
from gui_importer.language import tr
from gui_importer.runs.connections import trust_host
from gui_importer.runs.passwords import give_ssh_secret
from gui_importer.ui.common import dialogs
from gui_importer.ui.common.dialogs import Answer, Ask
from gui_importer.ui.common.tasks import Lane, Tasks

Then = Callable[[], object]


class SshQuestions(QObject):
    """Asks the user on behalf of any work that an SSH server holds up."""

    def __init__(self, window: QWidget, tasks: Tasks) -> None:
        super().__init__(window)
        self._window, self._tasks = window, tasks
        tasks.askers |= {Topic.SSH_HOST: self._ask_trust, Topic.SSH_SECRET: self._ask_secret}

    def _ask_trust(self, question: Question, retry: Then, give_up: Then) -> None:
        def trust() -> None:
            self._tasks.start(Lane.EDITS, lambda: trust_host(question))
            retry()

        no = Answer(tr("&Do not connect"), give_up, default=True, escapes=True)
        Ask(self._window, tr("Trust this SSH server?"), question.text, Answer(tr("&Trust and connect"), trust), no)

    def _ask_secret(self, question: Question, retry: Then, give_up: Then) -> None:
        def given(secret: str) -> None:
            give_ssh_secret(question.subject, secret)
            retry()

        dialogs.ask_password(self._window, question.text, given, give_up)
