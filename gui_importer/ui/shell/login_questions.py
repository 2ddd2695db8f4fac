"""What a connection may ask, whichever work opens it: whether to trust the server, and for a password."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from gui_importer.errors import Question, Topic
from gui_importer.home.connections import trust_host
from gui_importer.home.passwords import give_ssh_secret
from gui_importer.language import tr
from gui_importer.targets import accept_weaker
from gui_importer.ui.common import dialogs
from gui_importer.ui.common.dialogs import Ask, Reply
from gui_importer.ui.common.tasks import Lane, Tasks

Then = Callable[[], object]


def ask_for_logins(window: QWidget, tasks: Tasks) -> None:
    """From now on, ask the user on behalf of any work that a server holds up."""

    def ask(title: str, yes: str, agree: Callable[[Question], None], asked: Question, retry: Then, stop: Then) -> None:
        def agreed() -> None:
            tasks.start(Lane.EDITS, lambda: agree(asked))
            retry()

        no = Reply(tr("&Do not connect"), stop, default=True, escapes=True)
        Ask(window, title, asked.text, Reply(yes, agreed), no)

    def ask_secret(asked: Question, retry: Then, stop: Then) -> None:
        def given(secret: str) -> None:
            give_ssh_secret(asked.subject, secret)
            retry()

        dialogs.ask_password(window, asked.text, given, stop)

    tasks.askers |= {
        Topic.SSH_HOST: partial(ask, tr("Trust this SSH server?"), tr("&Trust and connect"), trust_host),
        Topic.WEAKER_TLS: partial(ask, tr("Connect with less protection?"), tr("&Connect anyway"), accept_weaker),
        Topic.SSH_SECRET: ask_secret,
    }
