"""Holds what the program claims against what the table shows. The journal is read only for the claims."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from gui_importer import runs
from tests.faults.stateful.files import File
from tests.faults.stateful.model import Model, Record


@dataclass(eq=False)
class Import:
    """What the oracle knows of one run."""

    file: File
    columns: set  # of the table, when the run began
    id: str = None
    state: str = "interrupted"  # as the journal has it, or "undoing"
    effects: list = field(default_factory=list)  # of the file's rows, as far as the table shows them
    resent: list = field(default_factory=list)  # those of re-imports
    positions: set = field(default_factory=lambda: {0})  # how many rows may be settled, by the table
    claimed: int = 0  # and how many are, by the journal
    rows: dict = field(default_factory=dict)  # as last mended, by number
    void: set = field(default_factory=set)  # effects that are undone, or written off by a resume `anyway`
    freed: set = field(default_factory=set)  # keys that others have given up while it was at work
    disturbed: bool = False  # something else has written to the table since it began
    altered: bool = False  # or changed its columns

    def is_copy_of(self, other):
        return other is not self and other.file.original is self.file.original

    def written(self):
        return [effect for effect in self.effects + self.resent if effect.after and effect not in self.void]

    def generated_ids(self):
        ids = {effect.after.values.get("id"): effect.generated_id for effect in self.written() if not effect.before}
        return set(ids.values()) - {None}

    def outcomes(self, count=None):
        return {effect.number: effect for effect in self.effects[:count] + self.resent}


class Oracle:
    """The records as last read, and the runs that made them. Each `check_` method reads the table and asserts."""

    def __init__(self, table):
        self.table = table
        self.records = {}  # by life
        self.imports = []
        self.accept()

    def accept(self, altered=False):
        """Someone else has changed the table: whatever it holds now is right. Nobody else changes a tag."""
        content, old = self.table.content, defaultdict(list)
        for record in self.records.values():
            old[record.values["tag"]].append(record)
        self.records = {}
        for values in self.table.read():
            tagged = old[values["tag"]]
            same = [each for each in tagged if content(each.values) == content(values)]
            was = next(iter(same or [each for each in tagged if each.values.get("id") == values.get("id")]), None)
            record = was if same else replace(was, values=values) if was else Record(values)
            self.records[record.life] = record
            if was:
                tagged.remove(was)
        for each in self.imports:
            each.disturbed, each.altered = True, each.altered or altered

    def keys_taken(self):
        return {key for record in self.records.values() for key in _keys_of(record.values, self.table.keys)}

    def check_untouched(self):
        model = self._model()
        assert model.fits(), f"The table was to stay as it is: {model.difference()}"

    # Importing

    def check_start(self, run, position):
        """The run goes on from `position`, which settles whether its last commit landed."""
        if position not in run.positions:
            # A commit whose every record has been deleted since is as good as one that did not land.
            lost = [each.after.life for each in run.effects[position:] if each.after]
            wiped = position == run.claimed and self.records.keys().isdisjoint(lost)
            assert wiped, f"It goes on after {position} rows, but the table shows {sorted(run.positions)}"
        del run.effects[position:]
        run.positions = {position}
        for effect in run.effects:
            effect.unsure = False

    def check_rows(self, run, at_least, at_most):
        """The table shows the file's rows up to a point between these two, each once, and no other change."""
        start = len(run.effects)
        if len(run.positions) > 1:  # it has not gone on since it was killed
            self.check_untouched()
        else:
            effects, counts = self._send(run, run.file.rows[start:at_most], at_least - start)
            run.effects += effects
            run.positions = {start + count for count in counts}
        assert at_least <= len(run.effects), f"It counts {at_least} rows, of which the table shows fewer"

    def check_resent(self, run, rows, whole):
        """The table shows a re-import of these rows or, unless it is `whole`, of the first few."""
        effects, counts = self._send(run, rows, len(rows) if whole else 0)
        failed = _failed(run)
        # Rows that write nothing leave no trace in the table of having been sent.
        run.resent += effects[: min(counts)]
        run.resent += [each for each in effects[min(counts) :] if each.after or each.number not in failed]

    def _send(self, run, rows, at_least):
        """Gives each number of `rows` that would leave the table as it is now, after the effects of the most."""
        model = self._model()
        effects, counts, difference = [], [0] * model.fits(), model.difference()
        # A row may have been judged a moment before someone else freed its key.
        early = {row.number for row in rows if run.freed & _keys_of(row.values, self.table.keys)}
        for effect in model.send(run.file, rows, run.generated_ids(), early and early & _failed(run).keys()):
            effects.append(effect)
            effect.unsure = len(effects) > at_least
            counts += [len(effects)] * model.fits()
            if len(effects) == at_least:
                difference = model.difference()
        counts = [count for count in counts if count >= at_least]
        assert counts, f"The table is not as the rows that it counts would leave it, nor any more: {difference}"
        del effects[max(counts) :]
        for effect in effects:
            self._check_not_doubled(run, effect)
            if effect.after:
                self._write(run, effect.before, effect.after)
        return effects, counts

    def _check_not_doubled(self, run, effect):
        for other in self.imports if effect.outcome == "inserted" else ():
            if other.is_copy_of(run) and other.rows[effect.number].values == run.rows[effect.number].values:
                twin = other.outcomes().get(effect.number)
                there = twin and twin.outcome == "inserted" and self.records.get(twin.after.life) is twin.after
                assert not there, f"Row {effect.number} went in twice, by the runs {other.id} and {run.id}"

    def check_claims(self, run, may_write_off=()):
        """The counts, the failed rows and the triggers' corrections are those of the rows that the table shows."""
        with runs.Journal() as journal:
            counts = journal.run(run.id).counts
            corrected = list(journal.corrected(run.id))
        failed = _failed(run)
        run.void.update(each for each in may_write_off if each.number in failed)
        effects = run.outcomes(run.claimed)
        outcomes = {
            number: "failed" if each in run.void or (each.may_fail and number in failed) else each.outcome
            for number, each in effects.items()
        }
        for number in sorted(failed.keys() | outcomes.keys()):
            row, outcome = run.rows[number].line(), outcomes.get(number)
            assert (number in failed) == (outcome == "failed"), f"Row {number} {row} is {outcome}: {failed.get(number)}"
        assert all(failed.values()), "A row failed with no reason"
        true = runs.Counts(**Counter(outcomes.values()), corrected=counts.corrected)
        assert counts == true, f"The counts should be {true}"
        listed = {(row.number, c.column): c.after for row in corrected for c in row.corrections if c.kind == "trigger"}
        changed = {
            (number, name): value
            for number, each in effects.items()
            for name, value in each.by_trigger.items()
            if each not in run.void
        }
        assert listed == changed, (
            f"Changed by a trigger or listed as such, but not both: {listed.items() ^ changed.items()}"
        )

    # What a run may refuse, and must

    def gone(self, run):
        """The inserts that the run counts, of whose records the table plainly has nothing left."""
        keys = (*self.table.keys, ("code",), ("tag",))
        traces = {key for record in self.records.values() for key in _keys_of(record.values, keys)}
        last = {each.after.life: each.after.values for each in run.written()}
        inserts = (each for each in run.written() if not (each.before or each.unsure or self.table.blind))
        deleted = (each for each in inserts if each.after.life not in self.records)
        return {each for each in deleted if traces.isdisjoint(_keys_of(last[each.after.life], keys))}

    def changed(self, run):
        """The effects whose records cannot be told to be the ones that the run left."""
        table, standing = self.table, (each for each in run.effects + run.resent if each not in run.void)
        records = {each: each.after or each.found for each in standing if each.outcome != "failed"}
        last = {record.life: record.values for record in records.values()}

        def has_changed(life):
            if life not in self.records:
                return True
            now, then = self.records[life].values, last[life]
            differing = {name for name in run.file.columns if name in now and now[name] != then.get(name)}
            keys = [key for key in table.keys if None not in map(then.get, key)] or [run.file.key or differing]
            # Another tag means that another run has written over it.
            return any(now.get(name) != then.get(name) for key in (*keys, ["tag"]) for name in key)

        lives = set(filter(has_changed, last))
        twins = {last[life]["tag"] for life in lives}  # nothing tells which of two equal records is which
        return {each for each, record in records.items() if record.life in lives or record.values["tag"] in twins}

    def may_stop(self, run):
        return run.altered or bool(self.changed(run))

    def may_doubt(self, run):
        return run.disturbed or (self.table.blind and self.table.family == "mysql")

    def may_lack_undo(self):
        return not self.table.keys or self.table.rights in ("no delete", "blind")

    # Undoing

    def check_undo(self, run, undone):
        """`undone` is what the program said, or None if it did not get to the end."""
        model, left = self._model(), dict(undone.left) if undone else {}
        effects, steps = run.written()[::-1], []
        fitting = [0] * model.fits()
        # A killed undo cannot tell who deleted a record that it was about to remove.
        removable = {each.after.life for each in effects if not each.before and run.state == "undoing"}
        for effect in effects:
            now = model.records.get(effect.after.life)
            can, must = self._reversible(model, run, effect, now)
            if not undone or effect.unsure:  # only the table tells
                reverse = can and ((must and not undone) or not model.found[self.table.content(now.values)])
            elif effect.number in left:
                assert not must, f"Row {effect.number} was left for no reason: {left[effect.number]}"
                reverse = False
            else:
                reverse = can
                gone = not now and (not effect.before or effect.after.life in removable)
                assert can or gone, f"Row {effect.number} had to be left and listed"
            if reverse:
                model.change(now, effect.before)
            steps.append((effect, now, reverse))
            fitting += [len(steps)] * model.fits()
        assert len(steps) in fitting if undone else fitting, f"After the undo, {model.difference()}"
        first, last = (len(steps), len(steps)) if undone else (min(fitting), max(fitting))
        reversed_ = [(effect, now) for effect, now, reverse in steps[:first] if reverse]
        for effect, now in reversed_:
            self._write(run, now, effect.before)
            run.void.add(effect)
        for effect, _, reverse in steps[first:last]:
            effect.unsure |= reverse
        return Counter("restored" if effect.before else "removed" for effect, _ in reversed_)

    def _reversible(self, model, run, effect, now):
        """Whether the effect can be taken back exactly and with no harm to anyone, and whether it has to be."""
        table = self.table
        if not now or table.content(now.values) != table.content(effect.after.values):
            return False, False
        if effect.before:
            old = effect.before.values
            if not (model.allows(old, now) and table.holds(old) and table.triggered(old, now.values) == old):
                return False, False
        has_key = bool(_keys_of(now.values, table.keys))
        # A column that was added since the run began may be someone else's work, or a dropped one under a new name.
        added = [kind for name, kind in table.columns.items() if name not in run.columns]
        filled = any(now.values.get(kind.name, kind.default) != kind.default for kind in added)
        renamed = added and effect.before and not run.columns <= table.columns.keys()
        # It may also have been changed and changed back, or have been through a narrower column.
        return True, has_key and not (filled or renamed) and now is effect.after and table.decimals >= 3

    def _write(self, run, before, after):
        if after:
            self.records[after.life] = after
        else:
            del self.records[before.life]
        for other in self.imports:
            other.disturbed |= other is not run

    def _model(self):
        return Model(self.table, self.records.values(), self.table.read())


def _keys_of(values, keys):
    return {(key, *map(values.get, key)) for key in keys if None not in map(values.get, key)}


def _failed(run):
    """The rows that the run lists as failed, with the reasons."""
    with runs.Journal() as journal:
        return {row.number: [each.reason for each in row.failures] for row in journal.failed(run.id)}
