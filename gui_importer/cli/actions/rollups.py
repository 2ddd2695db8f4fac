"""What the `rollup` commands do."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from gui_importer import rollup
from gui_importer.cli import terminal
from gui_importer.cli.passwords import with_address
from gui_importer.cli.status import Status
from gui_importer.cli.watcher import TerminalWatcher
from gui_importer.errors import Refused
from gui_importer.language import tr, trn
from gui_importer.rollup import Answer, Definition, Query, Rollup
from gui_importer.targets import Address


def definition(
    table: str | None, time: str | None, distinct: str | None, group: str | None, source_tz: str | None
) -> Definition | None:
    if table is not None and time is not None and distinct is not None:
        return Definition(table, time, distinct, group, source_tz)
    if any(given is not None for given in (table, time, distinct, group, source_tz)):
        raise Refused(tr("Give --table, --time and --distinct together, or only NAME and --db to build it again."))
    return None


def build(name: str, db: str, wanted: Definition | None, as_json: bool) -> Status:
    def work(address: Address) -> Rollup:
        with _following() as follower:
            return rollup.build(address, name, wanted, follower)

    built = with_address(db, work)
    text = trn(
        "Built {name} from {count:,} row of {table}.", "Built {name} from {count:,} rows of {table}.", built.events
    )
    done = text.format(name=name, count=built.events, table=built.definition.table)
    for line in (done, *built.left_out(), *built.warnings()):
        terminal.say(line)
    if as_json:
        terminal.show_json(_as_json(built))
    return Status.DONE


def show(name: str, db: str, query: Query, output: Path | None, as_json: bool) -> Status:
    def work(address: Address) -> Answer:
        answer = rollup.show(address, name, query)
        if output:
            from gui_importer.reports.rollup_counts import write_counts

            write_counts(answer, output, address)
        return answer

    answer = with_address(db, work)
    if as_json:
        warning = {"warning": " ".join(answer.rollup.warnings())} if answer.rollup.stale else {}
        terminal.show_json(
            [
                {
                    "period": each.period,
                    **({"group": each.group} if query.each_group else {}),
                    "distinct": each.distinct,
                    **warning,
                }
                for each in answer.counts
            ]
        )
    if as_json or output:
        terminal.say(tr("Different ids in the whole range: {total:,}.").format(total=answer.total))
    else:
        _show_table(answer)
    notes = answer.notes()
    if (group := answer.rollup.definition.group) and not (query.groups or query.each_group):
        notes.append(tr("For each {column} by itself, add --each-group.").format(column=group))
    if output:
        notes.append(tr("The counts are in {path}").format(path=output))
    for line in (*notes, *answer.rollup.warnings()):
        terminal.say(line)
    return Status.SOME_LEFT if answer.rollup.stale else Status.DONE


def list_all(db: str, as_json: bool) -> Status:
    found = with_address(db, rollup.rollups)
    if as_json:
        terminal.show_json(list(map(_as_json, found)))
    elif found:
        headers = [tr("Name"), tr("Table"), tr("Time"), tr("Distinct"), tr("Group"), tr("Rows"), tr("Refreshed")]
        terminal.show_table([headers, *map(_line, found)])
    else:
        terminal.say(tr("This database has no roll-ups. See: gui-importer rollup build --help"))
    for each in found:
        for warning in each.warnings():
            terminal.say(tr("{part}: {problem}").format(part=each.name, problem=warning))
    return Status.SOME_LEFT if any(each.stale for each in found) else Status.DONE


def drop(name: str, db: str, as_json: bool) -> Status:
    with_address(db, lambda address: rollup.drop(address, name))
    terminal.say(tr("The roll-up {name} is dropped.").format(name=name))
    if as_json:
        terminal.show_json({"dropped": name})
    return Status.DONE


def _show_table(answer: Answer) -> None:
    lines = [(each.period, each.group, each.distinct) for each in answer.counts]
    lines += [(tr("Total"), group, total) for group, total in answer.group_totals.items()]
    lines.append((tr("Total"), tr("(all)"), answer.total))
    heading = tr("Distinct")
    width = max(len(heading), len(f"{answer.total:,}"))
    rows = [[tr("Period"), answer.rollup.definition.group or "", heading]]
    rows += [[period, tr("(none)") if group is None else group, f"{count:>{width},}"] for period, group, count in lines]
    terminal.show_table(rows if answer.query.each_group else [row[::2] for row in rows])


def _line(each: Rollup) -> list[str]:
    own = each.definition
    time = f"{own.time} ({own.source_tz})" if own.source_tz else own.time
    refreshed = f"{each.refreshed.astimezone():%Y-%m-%d %H:%M}"
    if each.stale:
        refreshed = tr("{when}, out of date").format(when=refreshed)
    return [each.name, str(own.table), time, own.distinct, own.group or "", f"{each.events:,}", refreshed]


def _as_json(each: Rollup) -> dict[str, object]:
    return {
        "name": each.name,
        **vars(each.definition),
        "table": str(each.definition.table),
        "built": each.built.isoformat(),
        "refreshed": each.refreshed.isoformat(),
        "stale": each.stale,
        **{name: getattr(each, name) for name in ("events", "no_id", "no_time", "unreadable", "bitmap_bytes")},
    }


class _Following(rollup.Follower):
    def __init__(self) -> None:
        self.spinner = None
        self.stopper = TerminalWatcher(None)
        self._said = ""
        if sys.stderr.isatty():
            from rich.console import Console

            self.spinner = Console(stderr=True).status(tr("Reading"), spinner="line")

    def on_read(self, rows: int) -> None:
        if self.spinner:
            self.spinner.update(tr("{rows:,} rows read").format(rows=rows))

    def on_wait(self, message: str) -> None:
        if message != self._said:
            terminal.say(message)
        self._said = message

    def should_stop(self) -> bool:
        return self.stopper.should_stop()


@contextmanager
def _following() -> Iterator[rollup.Follower]:
    follower = _Following()
    with ExitStack() as stack:
        if follower.spinner:
            stack.enter_context(follower.spinner)
            follower.spinner.console.show_cursor()  # or a killed build would leave the shell without one
        stack.enter_context(follower.stopper.heeding_signals())
        yield follower
