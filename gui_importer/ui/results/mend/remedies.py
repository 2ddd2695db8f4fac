"""Ways to get a whole group of failed rows in without editing them."""

from dataclasses import dataclass, field

from gui_importer.language import tr, trn
from gui_importer.mapping import Failure, Mode, Rule
from gui_importer.runs import Outcome
from gui_importer.ui.results.mend.checks import Checker
from gui_importer.ui.results.mend.groups import Group


@dataclass(frozen=True)
class GroupRemedy:
    """A mode or a rule with which a group of failed rows can be re-imported unedited."""

    title: str
    effect: str
    mode: Mode | None = None
    key: tuple[str, ...] = ()
    rules: dict[str, tuple[Rule, ...]] = field(default_factory=dict)


def remedy_for(group: Group, checker: Checker | None) -> GroupRemedy | None:
    failure = group.example
    if not (checker and isinstance(failure, Failure) and failure.column and group.rows[0].outcome is Outcome.FAILED):
        return None
    column = failure.column
    match failure.kind:
        case "duplicate":
            return _update(column, len(group.rows), checker)
        case "too-many-decimals" | "not-whole":
            title, rule = tr("Round this column"), Rule.ROUND
            effect = tr("The values of {column} are rounded to fit, and their rows are re-imported.")
        case "too-long":
            title, rule = tr("Cut this column to fit"), Rule.TRUNCATE
            effect = tr("The values of {column} lose what does not fit, and their rows are re-imported.")
        case "time-of-day":
            title, rule = tr("Keep only the date"), Rule.TRUNCATE
            effect = tr("The values of {column} lose their time of day, and their rows are re-imported.")
        case _:
            return None
    if any(feed.column == column and rule in feed.rules for feed in checker.plan.feeds):
        return None
    return GroupRemedy(title, effect.format(column=column), rules={column: (rule,)})


def _update(column: str, count: int, checker: Checker) -> GroupRemedy | None:
    """A failure names only the first column of the key, so the key must be the only one that starts so."""
    fed = checker.plan.columns
    keys = {key.columns for key in checker.table.keys if [name for name in key.columns if name in fed][:1] == [column]}
    if checker.plan.mode.looks_up or len(keys) != 1 or not set(key := keys.pop()).issubset(fed):
        return None
    title = trn("Update this {count:,} existing record", "Update these {count:,} existing records", count)
    effect = tr("Each row overwrites the record with the same {key}, even one that an earlier row of this file made.")
    return GroupRemedy(title.format(count=count), effect.format(key=", ".join(key)), Mode.UPSERT, key)
