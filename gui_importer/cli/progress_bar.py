"""The progress bar, for a terminal."""

from rich import progress as rich
from rich.console import Console

from gui_importer.language import tr
from gui_importer.runs import Progress


class Bar:
    """The progress bar. It pulses beside `activity` until the first progress comes, and vanishes when closed."""

    def __init__(self, activity: str) -> None:
        console = Console(stderr=True, soft_wrap=True)
        self._display = rich.Progress(
            rich.BarColumn(bar_width=20),
            rich.TaskProgressColumn(),
            rich.TextColumn("{task.description}", markup=False),
            rich.TimeRemainingColumn(compact=True),
            console=console,
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._display.add_task(activity, total=None)
        self._display.start()
        console.show_cursor()  # or a killed import would leave the shell without one

    def advance(self, progress: Progress) -> None:
        text = tr("{done:,} rows, {failed:,} failed, {rate:,.0f} rows/s").format(
            done=progress.done, failed=progress.counts.failed, rate=progress.rows_per_second
        )
        self._display.update(self._task, completed=progress.done, total=progress.total, description=text)

    def close(self) -> None:
        self._display.stop()
