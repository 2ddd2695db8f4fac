"""Where a row stands among the others."""

from dataclasses import dataclass

from gui_importer.sources.flaws import Flaw
from gui_importer.sources.roles.norm import Norm
from gui_importer.sources.roles.page import RowPage
from gui_importer.sources.roles.row import SheetRow
from gui_importer.sources.roles.sampling import FOOT_ROWS
from gui_importer.sources.roles.words import TotalWord


@dataclass
class RowInContext:
    """A row with what the judge knows of its surroundings."""

    row: SheetRow
    page: RowPage
    norm: Norm
    previous: Flaw | None  # the verdict on the filled row above; None for a record, or for the header
    records: int  # how many records are above
    last_page: bool

    @property
    def at_top(self) -> bool:
        return not self.records

    @property
    def after_gap(self) -> bool:
        """Whether an empty row sets it apart, in a table that is not full of them."""
        return self.row.after_gap and not self.norm.has_gaps and not (self.at_top and self.previous is None)

    @property
    def closes(self) -> bool:
        """Whether records are above, and none follows at once."""
        below = next(self.page.after(self.row, 1), None)
        apart = below is None or (below.after_gap and not self.norm.has_gaps)
        return not self.at_top and (apart or (below is not None and not self.is_plain(below)))

    @property
    def in_foot(self) -> bool:
        """Whether the table ends soon, with no plain record in between."""
        near_end = self.last_page and len(self.page) - self.row.index <= FOOT_ROWS
        return near_end and not any(map(self.is_plain, self.page.after(self.row, FOOT_ROWS)))

    def is_plain(self, row: SheetRow) -> bool:
        """Whether some row is a record at first sight."""
        worded = row.label >= TotalWord.ENDS or row.is_worded_as_note or row.names_statistic
        return not (
            worded or self.norm.is_thin(row) or self.norm.lacks_key(row) or self.norm.lacks(row, self.norm.naming)
        )
