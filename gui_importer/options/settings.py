"""How a run goes about its work."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from gui_importer.language import tr
from gui_importer.options.declaration import Option


class Strategy(StrEnum):
    """How the sizes of batches are chosen."""

    ADAPTIVE = "adaptive"
    CLASSIC = "classic"


@dataclass(frozen=True)
class Settings:
    """How a run goes about its work, as against what it stores. No profile keeps these."""

    strategy: Annotated[Strategy, Option("adaptive|classic", tr("How batch sizes are chosen (default: adaptive)."))] = (
        Strategy.ADAPTIVE
    )
    dry_run: Annotated[bool, Option(None, tr("Check every row, and leave the table as it was."))] = False
    all_or_nothing: Annotated[bool, Option(None, tr("Write nothing of a file if any of its rows fails."))] = False
    max_failures: Annotated[int | None, Option("N", tr("Stop once more than N rows have failed."), least=0)] = None
    max_rate: Annotated[float | None, Option("ROWS_PER_SECOND", tr("Go no faster than this."), above=0)] = None
    undo: Annotated[bool, Option(None, tr("Keep nothing for undo."), "no_undo")] = True
    again: Annotated[bool, Option(None, tr("Import a file that was imported before."))] = False
