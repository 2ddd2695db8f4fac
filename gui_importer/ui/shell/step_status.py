"""What the sidebar says under each step."""

from typing import TYPE_CHECKING

from gui_importer.language import tr, trn
from gui_importer.reports import state_text
from gui_importer.ui.common.page import Step
from gui_importer.ui.draft.draft import Draft
from gui_importer.ui.draft.obstacles import obstacle

if TYPE_CHECKING:
    from gui_importer.ui.shell.window import Window


def describe_steps(window: "Window") -> None:
    draft, runner, several, describe = window.draft, window.runner, window.several, window.sidebar.describe
    describe(Step.FILE, _files(draft), draft.head is not None)
    describe(Step.DATABASE, str(draft.table.name) if draft.table else "", draft.table is not None)
    matched = tr("{matched} of {count} matched").format(matched=len(draft.matching.feeds), count=len(draft.headers))
    describe(Step.COLUMNS, matched if draft.head and draft.table else "", not obstacle(draft))
    describe(Step.IMPORT, "" if obstacle(draft) or runner.run or runner.working or several.parts else tr("ready"))
    imports = trn("{count} import", "{count} imports", len(several.parts)).format(count=len(several.parts))
    describe(Step.SUMMARY, tr("running") if several.working else imports)
    window.sidebar.setRowHidden(Step.SUMMARY, not several.parts)
    describe(Step.RESULTS, tr("running") if runner.working else state_text(runner.run) if runner.run else "")


def _files(draft: Draft) -> str:
    if (count := len(draft.files)) > 1:
        return trn("{count} file", "{count} files", count).format(count=count)
    return draft.file.book.path.name if draft.file else ""
