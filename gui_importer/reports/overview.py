"""What every summary says about a run, in the same words."""

import datetime as dt

from gui_importer.language import tr, trn
from gui_importer.runs import Counts, Run, State
from gui_importer.targets import Address


def state_text(run: Run) -> str:
    if run.settings.dry_run:
        return tr("dry run")
    if run.rolled_back:
        return tr("nothing written")
    return {
        State.RUNNING: tr("running"),
        State.FINISHED: tr("finished"),
        State.INTERRUPTED: tr("interrupted"),
        State.UNDONE: tr("undone"),
    }[run.state]


def verdict(run: Run) -> str:
    """How the run stands, in one line."""
    failed = run.counts.failed
    if run.settings.dry_run and run.state is State.FINISHED:
        return tr("Dry run: the table is as it was. A real import would give these counts.")
    if run.rolled_back or run.settings.dry_run:
        return tr("Nothing was written: the table is as it was.")
    if run.state is State.UNDONE:
        return tr("Undone. The counts are those from before the undo.")
    if run.state is not State.FINISHED:
        return tr("Not finished: {done:,} of {total:,} rows are done.").format(done=run.counts.read, total=run.total)
    if failed:
        return trn("Finished; {count:,} row failed.", "Finished; {count:,} rows failed.", failed).format(count=failed)
    return tr("Finished; no row failed.")


def labelled(counts: Counts) -> list[tuple[str, int]]:
    """Rows read, then the five outcomes that add up to them, then how many of those were corrected."""
    return [
        (tr("Read"), counts.read),
        (tr("Inserted"), counts.inserted),
        (tr("Updated"), counts.updated),
        (tr("Unchanged"), counts.unchanged),
        (tr("Skipped"), counts.skipped),
        (tr("Failed"), counts.failed),
        (tr("Corrected"), counts.corrected),
    ]


def facts(run: Run) -> list[tuple[str, str]]:
    """What was imported, where to, when and how."""
    plan = run.plan
    every = [
        (tr("File"), str(run.file)),
        (tr("Sheet"), "" if plan.layout.text_file else plan.layout.options.sheet or ""),
        (tr("Database"), str(Address.as_written(run.database))),  # 0.1.0 kept some secret options
        (tr("Table"), str(run.table)),
        (tr("Mode"), str(plan.mode)),
        (tr("Key"), ", ".join(plan.key)),
        (tr("Run"), run.id),
        (tr("Started"), dt.datetime.fromisoformat(run.started).isoformat(" ", "seconds")),
        (tr("Time taken"), tr("{seconds:.1f} s").format(seconds=run.seconds)),
        (tr("Tries"), f"{run.tries:,}"),
    ]
    return [(label, text) for label, text in every if text]


def remarks(run: Run) -> list[str]:
    return [*([run.stop_reason] if run.stop_reason else []), *run.notes]


def correction_headers() -> list[str]:
    return [tr("Row"), tr("Column"), tr("Before"), tr("After"), tr("Reason")]
