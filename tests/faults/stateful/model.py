"""What the table should hold: the manual's rules, applied to one row at a time."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace


@dataclass(frozen=True, eq=False)
class Record:
    """One state of a record. Its `life` is the same in all its states, and no other record has it."""

    values: dict
    life: object = field(default_factory=object)


@dataclass(eq=False)
class Effect:
    """What one row does."""

    number: int
    outcome: str
    before: Record | None = None
    after: Record | None = None  # None if nothing is written
    by_trigger: dict = field(default_factory=dict)  # what is stored in place of the row's values
    found: Record | None = None  # the record that made it needless to write
    generated_id: int | None = None
    may_fail: bool = False  # it is skipped, but has a bad cell too
    unsure: bool = False  # it may be undone already, or not known to the journal


class Model:
    """Some records, kept in comparison with what was `found` in the table."""

    def __init__(self, table, records, found):
        self.table = table
        self.records = {}  # by life
        self._indexes = {key: defaultdict(dict) for key in (*table.keys, ("code",))}
        self._surplus = Counter()
        self.found = Counter(map(table.content, found))
        self._surplus.subtract(self.found)
        for record in records:
            self.change(None, record)
        self._found = found

    def fits(self):
        return not self._surplus

    def difference(self):
        def some(sign):
            rows = [content for content, count in self._surplus.items() if count * sign > 0]
            return f"{len(rows)}" + "".join(f"\n    {content}" for content in sorted(rows, key=str)[:5])

        return f"of {tuple(self.table.columns)},\n  the table lacks {some(1)}\n  and should not have {some(-1)}"

    def change(self, before, after):
        for record, step in ((before, -1), (after, 1)):
            if not record:
                continue
            content = self.table.content(record.values)
            self._surplus[content] += step
            if not self._surplus[content]:
                del self._surplus[content]
            for records in (self.records, *(self._with(key, record.values) for key in self._indexes)):
                if step > 0:
                    records[record.life] = record
                else:
                    del records[record.life]

    def find(self, key, values):
        return [] if any(values.get(name) is None for name in key) else list(self._with(key, values).values())

    def allows(self, values, old=None):
        """Whether the table's constraints let a record have these values."""
        if any(value is None and self.table.requires(name) for name, value in values.items()):
            return False
        return all(other is old for key in self.table.keys for other in self.find(key, values))

    def send(self, file, rows, generated, excused):
        """Apply each row in turn, and yield its effect.

        `generated` are the ids that the run has been given so far. The rows whose numbers are `excused` just fail.
        """
        generated, ids = set(generated), self._new_ids(rows)
        for row in rows:
            effect = Effect(row.number, "failed") if row.number in excused else self._effect(file, row, generated, ids)
            if effect.generated_id:
                generated.add(effect.generated_id)
            elif effect.outcome == "inserted":
                generated.discard(row.values.get("id"))
            self.change(effect.before, effect.after)
            yield effect

    def _effect(self, file, row, generated, ids):
        table, failed = self.table, Effect(row.number, "failed")
        bad = bool(row.flaws) or not table.holds(row.values)
        if any(row.values[name] is None and name != "id" for name in file.key):
            return failed
        matches = self.find(file.key, row.values) if file.key else []
        if matches and row.values.get("id") in generated:
            return failed  # the row means another record than the one that happened to get its id
        if matches and file.mode == "skip-existing":
            return Effect(row.number, "skipped", found=matches[0], may_fail=bad)
        if bad or len(matches) > 1 or (not matches and file.mode == "update"):
            return failed
        old = matches[0] if matches else None
        given = {name: value for name, value in row.values.items() if value is not None or file.blank == "clear"}
        if any(value is not None and name not in table.columns for name, value in given.items()):
            return failed
        start = {name: (old.values if old else {}).get(name, kind.default) for name, kind in table.columns.items()}
        sent = {name: given.get(name, value) for name, value in start.items()}
        if old and sent == start:
            return Effect(row.number, "unchanged", found=old)
        stored = table.triggered(sent, old and old.values)
        # SQLite's triggers can only change a record once it is in.
        if not self.allows(stored, old) or (table.family == "sqlite" and not self.allows(sent, old)):
            return failed
        by_trigger = {name: value for name, value in stored.items() if value != sent[name]}
        if old:
            return Effect(row.number, "updated", old, replace(old, values=stored), by_trigger)
        made_up = None
        if "id" in stored and stored["id"] is None:
            stored["id"] = made_up = next(ids, -1)
        return Effect(row.number, "inserted", None, Record(stored), by_trigger, generated_id=made_up)

    def _new_ids(self, rows):
        """Those that the database made up. They rise, so the new records get them in order."""
        if "id" not in self.table.columns:
            return iter(())
        known = {record.values["id"] for record in self.records.values()}
        brought = {(row.values["tag"], row.values.get("id")) for row in rows}
        new = (each for each in self._found if each["id"] not in known and (each["tag"], each["id"]) not in brought)
        return iter(sorted(each["id"] for each in new))

    def _with(self, key, values):
        return self._indexes[key][tuple([values.get(name) for name in key])]
