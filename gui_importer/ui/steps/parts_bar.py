"""Which files and sheets are imported together, and which of them is in the preview."""

from PySide6.QtWidgets import QWidget

from gui_importer.language import tr, trn
from gui_importer.ui.common import questions, words
from gui_importer.ui.common.widgets import Choice, Hint, across, button, captioned, holder
from gui_importer.ui.draft.draft import Draft
from gui_importer.ui.draft.file_loader import FileLoader


class PartsBar(QWidget):
    """The controls for importing several files or sheets together."""

    def __init__(self, draft: Draft, loader: FileLoader) -> None:
        super().__init__()
        self._draft, self._loader = draft, loader
        self.files = Choice(lambda: loader.preview(self.files.value()), 26)
        leave_out = button(tr("Leave this file ou&t"), loader.leave_out, slim=True)
        self._files = holder(across(captioned(tr("Prev&iew"), self.files), leave_out))
        self._about = Hint()
        self.setLayout(across(self._files, self._about, grow=self._about))
        draft.changed.connect(self._refresh)
        self._refresh()

    def ask_sheets(self) -> None:
        draft = self._draft
        assert draft.file
        ticked = draft.sheets or ((draft.head.layout.options.sheet or "",) if draft.head else ())
        text = tr("Each ticked sheet is imported into the same table, with the same matches.")
        names = [sheet.name for sheet in draft.file.book.sheets]
        questions.ask_ticks(self, tr("Which sheets?"), text, names, ticked, self._loader.choose_sheets)

    def _refresh(self) -> None:
        draft = self._draft
        files, sheets = len(draft.files), len(draft.sheets)
        self.setVisible(draft.several)
        self._files.setVisible(files > 1)
        self.files.offer({path: path.name for path in draft.files}, draft.file.book.path if draft.file else None)
        of_files = trn("{count} file is imported.", "{count} files are imported, one after another.", files)
        of_sheets = tr("These sheets are imported: {names}.").format(names=words.listing(draft.sheets))
        self._about.setText(" ".join([of_files.format(count=files)] * (files > 1) + [of_sheets] * (sheets > 0)))
