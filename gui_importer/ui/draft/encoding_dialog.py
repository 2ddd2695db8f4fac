"""Asks for a text file's encoding, showing the file as each one reads it."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QListWidget, QWidget

from gui_importer.errors import Question, Refused
from gui_importer.language import tr
from gui_importer.sources import Head, ReadOptions, usual_encodings
from gui_importer.ui.common import words
from gui_importer.ui.common.banner import Banner, Tone
from gui_importer.ui.common.dialogs import Ask, Reply, cancel
from gui_importer.ui.common.tasks import Lane, Tasks
from gui_importer.ui.common.widgets import across, down, fit_columns, table_view
from gui_importer.ui.draft.draft import OpenFile
from gui_importer.ui.draft.preview_model import PreviewModel


class EncodingPicker(QWidget):
    """A list of encodings, beside the file's first rows as the selected one reads them."""

    def __init__(self, tasks: Tasks, file: OpenFile, options: ReadOptions, question: Question) -> None:
        super().__init__()
        self._tasks, self._file, self._options, self._question = tasks, file, options, question
        self.names = list(dict.fromkeys([*question.choices, *usual_encodings()]))
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Encoding"))
        self.list.addItems([words.encoding(name) for name in self.names])
        self.list.setFixedWidth(self.list.sizeHintForColumn(0) + 28)
        self.model = PreviewModel(self)
        self._view = table_view(tr("Preview of the file"))
        self._view.setModel(self.model)
        self._view.setMinimumSize(520, 240)
        self.banner = Banner()
        preview = down(self.banner, self._view, grow=self._view)
        self.setLayout(across(self.list, preview, grow=preview))
        self.list.currentRowChanged.connect(self._read)
        tried = options.encoding or "utf-8"
        self.list.setCurrentRow(int(self.names[0] == tried))

    def name(self) -> str:
        return self.names[self.list.currentRow()]

    def _read(self) -> None:
        file, options = self._file, replace(self._options, encoding=self.name())

        def read() -> Head:
            with file.lock:
                return file.book.head(options)

        self._tasks.start(Lane.ENCODING, read, self._show, self._cannot)

    def _show(self, head: Head) -> None:
        # The first rows may be plain ASCII; the question's samples are from where the trouble began.
        self.banner.say("\n".join(self._question.choices.get(self.name(), ())))
        self.model.show_sheet(head, None, None, anew=True)
        self._view.hideColumn(0)
        fit_columns(self._view)

    def _cannot(self, _refusal: Refused) -> None:
        self.banner.say(tr("The file cannot be read in this encoding."), Tone.PROBLEM)
        self.model.show_sheet(None, None, None, anew=True)


def ask_encoding(
    parent: QWidget,
    tasks: Tasks,
    file: OpenFile,
    options: ReadOptions,
    question: Question,
    then: Callable[[str], object],
) -> None:
    picker = EncodingPicker(tasks, file, options, question)
    use = Reply(tr("&Use this encoding"), lambda: then(picker.name()), default=True)
    dialog = Ask(parent, tr("Which encoding shows your text correctly?"), question.text, use, cancel(), body=picker)
    dialog.finished.connect(lambda: tasks.cancel(Lane.ENCODING))
    picker.list.setFocus()
