"""Asks which profile to use."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QTableView, QWidget

from gui_importer.home.profiles import SavedProfile
from gui_importer.language import tr
from gui_importer.ui.common import dialogs, words
from gui_importer.ui.common.dialogs import Ask, Reply, cancel
from gui_importer.ui.common.lines_model import LinesModel, lines_view
from gui_importer.ui.common.widgets import fit_columns

Chosen = Callable[[SavedProfile], object]


def ask_profile(
    parent: QWidget, kept: list[SavedProfile], use: Chosen, use_file: Callable[[Path], object], delete: Chosen
) -> None:
    def browse() -> None:
        dialogs.choose_file(parent, tr("Open a profile"), [tr("Profiles (*.toml)")], use_file)

    def confirm_deletion() -> None:
        saved = kept[view.currentIndex().row()]
        text = tr("The profile {name} is deleted. No import is touched.").format(name=saved.name)
        dialogs.confirm(parent, tr("Delete this profile?"), text, tr("&Delete"), lambda: delete(saved))

    from_file = Reply(tr("&From a file…"), browse)
    if not kept:
        text = tr("No profile is saved yet. Set up an import, and press “Save as a profile” in the Import step.")
        Ask(parent, tr("Profiles"), text, from_file, cancel(default=True))
        return
    model = LinesModel(parent, (tr("Profile"), tr("Table"), tr("Headers")), range(0))
    model.show_lines(
        [(saved.name, saved.table or "", words.listing(saved.headers)) for saved in kept],
        [str(saved.path) for saved in kept],
    )
    view = lines_view(tr("Profiles"), model)
    model.setParent(view)
    view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    view.selectRow(0)
    view.horizontalHeader().setStretchLastSection(True)
    fit_columns(view)
    use_it = Reply(tr("&Use it"), lambda: use(kept[view.currentIndex().row()]), default=True)
    text = tr("Its matches and options take the place of those that you have set.")
    dialog = Ask(
        parent, tr("Profiles"), text, from_file, Reply(tr("&Delete…"), confirm_deletion), use_it, cancel(), body=view
    )
    view.doubleClicked.connect(dialog.buttons[2].click)
    view.setFocus()
