"""Takes the pictures in docs/images again, from the demo: `python docs/screenshots.py`.

With a folder as its argument it writes there instead, and with `--dark` it uses a dark palette.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from gui_importer.runs import Request
from gui_importer.samples import Demo, make_demo
from gui_importer.ui.application import make_application
from gui_importer.ui.dialogs import Ask
from gui_importer.ui.page import Step
from gui_importer.ui.window import Window


def settle(window: Window) -> None:
    QApplication.processEvents()
    while window.tasks.busy():
        time.sleep(0.01)
        QApplication.processEvents()
    QApplication.processEvents()


def photograph(demo: Demo, folder: Path) -> None:
    window = Window()

    def take(name: str, widget: QWidget = window) -> None:
        settle(window)
        widget.grab().save(str(folder / f"{name}.png"))

    window.resize(1280, 720)
    window.show()
    window.begin(request=Request(demo.file, demo.address, demo.table))
    settle(window)
    # The demo lies in a temporary folder, whose name is of no use to a reader.
    window.database_page.form.file.setText(Path(demo.address.database).name)
    window.columns_page.matches.selectRow(window.draft.matched.index("price"))
    for step, name in (
        (Step.FILE, "file"),
        (Step.DATABASE, "database"),
        (Step.COLUMNS, "columns"),
        (Step.IMPORT, "ready"),
    ):
        window.go(step)
        take(name)
    window.import_page.start.click()
    settle(window)
    question = window.findChild(Ask)
    assert question
    take("existing", question)
    question.buttons[0].click()
    settle(window)
    failed = window.results_page.failed
    failed.view.setCurrentIndex(failed.model.index(0, 0))
    take("import")
    window.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent / "images")
    parser.add_argument("--dark", action="store_true")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    application = make_application()
    application.setFont(QFont("DejaVu Sans", 9))
    if arguments.dark:
        palette = QPalette(QColor("#3a3a3a"), QColor("#303030"))
        palette.setColor(QPalette.ColorRole.Base, QColor("#202020"))
        application.setPalette(palette)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GUI_IMPORTER_HOME"] = scratch
        photograph(make_demo(Path(scratch)), arguments.folder)


if __name__ == "__main__":
    main()
