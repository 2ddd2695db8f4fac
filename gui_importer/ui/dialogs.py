"""Dialogs. Each opens over the window and answers through a callback, so no event loop runs inside another."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QPlainTextEdit, QPushButton, QWidget

from gui_importer.language import tr
from gui_importer.ui.widgets import STRETCH, Label, across, button, down, shorten


@dataclass(frozen=True)
class Answer:
    """A button. Enter presses the `default` one, and Escape the one that `escapes`."""

    text: str
    then: Callable[[], object] | None = None
    default: bool = False
    escapes: bool = False


def cancel(*, default: bool = False) -> Answer:
    return Answer(tr("Cancel"), default=default, escapes=True)


class Ask(QDialog):
    def __init__(self, parent: QWidget, title: str, text: str, *answers: Answer, body: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._answer = next((answer for answer in answers if answer.escapes), None)
        self.message = Label(shorten(text, 1500))
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons = [self._button(answer) for answer in answers]
        parts = [Label(title, bold=True, scale=1.2), self.message, *([body] if body else [])]
        layout = down(*parts, across(STRETCH, *self.buttons), grow=body)
        layout.setContentsMargins(20, 18, 20, 16)
        layout.setSpacing(14)
        self.setLayout(layout)
        width = max(540, layout.minimumSize().width())
        self.setMinimumWidth(width)
        self.resize(width, layout.totalHeightForWidth(width))
        self.finished.connect(self._answered)
        self.open()
        for made in self.buttons:
            if made.isDefault() and not body:
                made.setFocus()

    def _button(self, answer: Answer) -> QPushButton:
        def press() -> None:
            self._answer = answer
            self.accept()

        made = button(answer.text, press, primary=answer.default)
        made.setAutoDefault(True)
        made.setDefault(answer.default)
        return made

    def _answered(self) -> None:
        if self._answer and self._answer.then:
            self._answer.then()


def tell(parent: QWidget, title: str, text: str, details: str = "") -> Ask:
    body = None
    if details:
        body = QPlainTextEdit(details)
        body.setReadOnly(True)
        body.setTabChangesFocus(True)
        body.setAccessibleName(tr("Details"))
    return Ask(parent, title, text, Answer(tr("Close"), default=True, escapes=True), body=body)


def confirm(parent: QWidget, title: str, text: str, yes: str, then: Callable[[], object]) -> None:
    """Ask before something that cannot be taken back. Enter and Escape both say no."""
    Ask(parent, title, text, Answer(yes, then), Answer(tr("&No"), default=True, escapes=True))


def ask_password(parent: QWidget, text: str, then: Callable[[str], object]) -> None:
    field = QLineEdit()
    field.setEchoMode(QLineEdit.EchoMode.Password)
    field.setAccessibleName(tr("Password"))
    go_on = Answer(tr("Continue"), lambda: then(field.text()), default=True)
    Ask(parent, tr("Password needed"), text, go_on, cancel(), body=field)
    field.setFocus()


def _file_dialog(parent: QWidget, title: str, filters: list[str], then: Callable[[Path], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters(filters)
    dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
    return dialog


def choose_file(parent: QWidget, title: str, kind: str, then: Callable[[Path], object]) -> None:
    """`kind` is a filter such as "Certificates (*.pem)"."""
    dialog = _file_dialog(parent, title, [kind, tr("All files (*)")], then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def choose_report(parent: QWidget, suggested: Path, then: Callable[[Path], object]) -> None:
    suffixes = {tr("Workbook (*.xlsx)"): "xlsx", tr("CSV (*.csv)"): "csv", tr("Web page (*.html)"): "html"}
    dialog = _file_dialog(parent, tr("Export report"), list(suffixes), then)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("xlsx")
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    dialog.selectFile(str(suggested))
    dialog.open()
