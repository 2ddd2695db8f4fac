"""What a connection may ask, whichever work opens it: whether to trust the server, and for a password."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from gui_importer.errors import Question, Topic
from gui_importer.home.connections import trust_host
from gui_importer.home.passwords import give_ssh_secret
from gui_importer.language import tr
from gui_importer.targets import accept_weaker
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
        tasks.askers |= {Topic.WEAKER_TLS: self._ask_weaker}

    def _ask_trust(self, question: Question, retry: Then, give_up: Then) -> None:
        self._ask(tr("Trust this SSH server?"), tr("&Trust and connect"), trust_host, question, retry, give_up)

    def _ask_weaker(self, question: Question, retry: Then, give_up: Then) -> None:
        self._ask(tr("Connect with less protection?"), tr("&Connect anyway"), accept_weaker, question, retry, give_up)

    def _ask(
        self, title: str, yes: str, agree: Callable[[Question], None], question: Question, retry: Then, give_up: Then
    ) -> None:
        def agreed() -> None:
            self._tasks.start(Lane.EDITS, lambda: agree(question))
            retry()

        no = Answer(tr("&Do not connect"), give_up, default=True, escapes=True)
        Ask(self._window, title, question.text, Answer(yes, agreed), no)

    def _ask_secret(self, question: Question, retry: Then, give_up: Then) -> None:
        def given(secret: str) -> None:
            give_ssh_secret(question.subject, secret)
            retry()

        dialogs.ask_password(self._window, question.text, given, give_up)
