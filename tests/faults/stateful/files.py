"""A file drawn at random for a table, with bad rows and repeated keys, and the options to import it with."""

import csv
from copy import copy
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Row:
    """A line of the file, and what the person who wrote it meant."""

    number: int
    cells: dict
    values: dict  # None for a blank
    flaws: dict = field(default_factory=dict)  # bad cells, which the file has in place of those in `cells`

    def line(self):
        return list((self.cells | self.flaws).values())


class File:
    """A CSV file on disk, with the mode and key that it is imported by."""

    def __init__(self, path, table, pick, length):
        self.path, self.original = path, self
        self._table, self._pick = table, pick
        self.mode = "insert" if table.blind else pick.choice(["insert", "upsert"] * 2 + ["update", "skip-existing"])
        self.blank, self.exact = pick.choice(["keep", "clear"]), pick.random() < 0.25
        loose = [] if any("code" in key for key in table.keys) else [("code",)]  # a key that the table does not enforce
        self.key = () if self.mode == "insert" else pick.choice(table.keys + loose)
        fed = [name for name, kind in table.columns.items() if kind.good and pick.random() < 0.9]
        keys = [name for name in ("code", "part", "alt") if name in table.columns]
        self.columns = ["id"] * ("id" in self.key) + ["tag", *keys, *fed]
        bad = pick.choice([0, 0.05, 0.2]) if length < 1000 else 0.001
        self.rows = []
        for number in range(2, length + 2):
            if self.rows and pick.random() < 0.08:
                self.rows.append(replace(self.rows[-1], number=number))
            else:
                self.rows.append(self._row(number, pick.random() < bad))
        self._write()

    def __str__(self):
        options = f"{self.mode} by {self.key}, blank {self.blank}{', exact' * self.exact}"
        return f"{self.path.name} ({len(self.rows)} rows, {options})"

    def mend(self, row):
        """Without its flaws or, if it has none, with other keys."""
        return replace(row, flaws={}) if row.flaws else self._row(row.number, False)

    def saved_again(self, path, mended):
        again = copy(self)
        again.path, again.rows = path, [replace(row, flaws={}) if mended else row for row in self.rows]
        again._write()
        return again

    def _row(self, number, bad):
        table, pick = self._table, self._pick
        # Most ids are small, as are those that the database makes up.
        keys = {"id": 1 + pick.randrange(table.codes), "part": pick.choice([1, 2])}
        keys |= {name: f"{name[0]}{pick.randrange(table.codes)}" for name in ("code", "alt")}
        keys["tag"] = f"{self.path.stem}-{number}"
        blanks = {"tag": 0, "id": 0.4, "alt": 0.2, "code": 0.15 if table.shape == "nullable" else 0.02, "part": 0}
        cells, values = {}, {}
        for name in self.columns:
            if pick.random() < blanks.get(name, 0.1) or name not in table.columns:
                cells[name], values[name] = "", None
            elif name in keys:
                cells[name], values[name] = str(keys[name]), keys[name]
            else:
                cells[name], values[name] = table.columns[name].good(pick.randrange(1, 30))
        spoilable = [kind for name, kind in table.columns.items() if kind.bad and name in cells]
        spoilt = pick.sample(spoilable, 1) if bad and spoilable else []
        return Row(number, cells, values, {kind.name: pick.choice(kind.bad) for kind in spoilt})

    def _write(self):
        with self.path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([self.columns, *(row.line() for row in self.rows)])
