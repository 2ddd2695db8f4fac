"""A table drawn at random, and the plain SQL that makes, reads and alters it."""

from dataclasses import replace

from sqlalchemy import make_url

from tests.faults.stateful import kinds
from tests.servers import PASSWORD, SHORTHANDS

# Each shape's unique keys. The first is the primary key, except in the shape `nullable`.
SHAPES = {
    "code": [("code",)],
    "two columns": [("code", "part")],
    "id and code": [("id",), ("code",)],
    "several": [("id",), ("code",), ("alt",)],
    "nullable": [("code",)],
    "id": [("id",)],
    "none": [],
}
# None of these lets a MySQL user see the triggers.
RIGHTS = {"data": "SELECT, INSERT, UPDATE, DELETE", "no delete": "SELECT, INSERT, UPDATE", "blind": "INSERT"}

# `key` puts an x after the code of a new record whose v is a multiple of 3, `value` makes the w of a word that is
# written a capital, and `stamp` notes each update in a column that the oracle does not read.
_PLPGSQL = (
    "CREATE OR REPLACE FUNCTION {0}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN IF {2} THEN {3}; END IF;"
    " RETURN NEW; END $$; CREATE TRIGGER {0} BEFORE {1} ON item FOR EACH ROW EXECUTE FUNCTION {0}()"
)
_MYSQL = "CREATE TRIGGER {} BEFORE {} ON item FOR EACH ROW IF {} THEN {}; END IF"
_SQLITE = "CREATE TRIGGER {} AFTER {} ON item WHEN {} BEGIN UPDATE item SET {} WHERE rowid = NEW.rowid; END"
_THIRD, _CAPITALS = "NEW.v % 3 = 0", "replace(NEW.word, 'w', 'W')"
TRIGGERS = {
    "postgresql": {
        "key": [_PLPGSQL.format("k", "INSERT", _THIRD, "SELECT NEW.v, NEW.code || 'x' INTO new.v, new.code")],
        "value": [
            _PLPGSQL.format("v", "INSERT OR UPDATE", "NEW.word IS DISTINCT FROM OLD.word", f"NEW.word = {_CAPITALS}")
        ],
        "stamp": [_PLPGSQL.format("s", "UPDATE", "true", "NEW.updated_at = clock_timestamp()")],
    },
    "mysql": {
        "key": [
            "CREATE PROCEDURE IF NOT EXISTS suffix(INOUT code TEXT) SET code = CONCAT(code, 'x')",
            _MYSQL.format("k", "INSERT", _THIRD, "CALL suffix(NEW.code)"),
        ],
        "value": [
            _MYSQL.format("v1", "INSERT", "true", f"SET NEW.word = {_CAPITALS}"),
            _MYSQL.format("v2", "UPDATE", "NOT (BINARY NEW.word <=> OLD.word)", f"SET NEW.word = {_CAPITALS}"),
        ],
        "stamp": [_MYSQL.format("s", "UPDATE", "true", "SET NEW.updated_at = SYSDATE(6)")],
    },
    "sqlite": {
        "key": [_SQLITE.format("k", "INSERT", _THIRD, "code = code || 'x'")],
        "value": [
            _SQLITE.format("v1", "INSERT", "true", f"word = {_CAPITALS}"),
            _SQLITE.format("v2", "UPDATE", "NEW.word IS NOT OLD.word", f"word = {_CAPITALS}"),
        ],
        "stamp": [_SQLITE.format("s", "UPDATE", "true", "updated_at = hex(randomblob(8))")],
    },
}


class Table:
    """The table `item`. It has a connection of its own, on which nothing of the program's runs."""

    def __init__(self, db, connection, pick, codes):
        """`codes` is how many different keys there are to choose from."""
        self.db, self.family, self.codes = db, db.family, codes
        self._connection, self._pick = connection, pick
        self.shape = pick.choice(list(SHAPES))
        self.keys = SHAPES[self.shape]
        self.rights = pick.choice([None, None, None, None, "data", "data", "no delete", "blind"]) if db.server else None
        # A user who may not read cannot be told what a trigger or an odd type did.
        self.blind = self.rights == "blind"
        self.triggers = [name for name in TRIGGERS[db.family] if pick.random() < 0.25 and not self.blind]
        self.zone, self.locale = "Europe/Berlin", "C"
        if db.family == "postgresql":
            self.zone = pick.choice(["Europe/Berlin", "Asia/Kathmandu", "UTC"])
            self.locale = pick.choice(["C", "de_DE", "ja_JP"])
        keyed = [kind for kind in (kinds.ID, kinds.PART, kinds.ALT) if any(kind.name in key for key in self.keys)]
        odd = [] if self.blind else pick.sample(kinds.odd_kinds(db.family, self.zone, self.locale), pick.randrange(5))
        usual = [kinds.TAG, kinds.CODE, kinds.V, kinds.WORD, kinds.PRICE, kinds.NOTE]
        self.columns = {kind.name: kind for kind in (*keyed, *usual, *odd)}
        self.decimals = 3  # of the price
        self._others = 0

    def __str__(self):
        about = f"triggers {self.triggers}, rights {self.rights}, {self.zone}, {self.locale}"
        return f"{self._definition()}; {about}"

    def create(self):
        self.execute("DROP TABLE IF EXISTS item")
        if self.family == "mysql":
            self.execute("SET time_zone = '+00:00'")
        if self.family == "postgresql":
            locale = "C" if self.locale == "C" else self.db.server.locale(self.locale)
            style = self._pick.choice(["ISO", "German"])
            self.execute(
                f"SET lc_monetary = '{locale}'; DROP TYPE IF EXISTS size; CREATE TYPE size AS ENUM ('S','M','L')"
            )
            for name, value in {"lc_monetary": locale, "timezone": self.zone, "datestyle": style}.items():
                self.execute(f"ALTER DATABASE {self.db.name} SET {name} = '{value}'")
        self.execute(self._definition())
        self.add_records(self._pick.sample(range(self.codes), self._pick.choice([0, 8, 20])))
        for name in self.triggers:
            for statement in TRIGGERS[self.family][name]:
                self.execute(statement)

    def url(self, url):
        """The same way to the database, for a user with the table's rights."""
        if not self.rights:
            return url
        user, rights = f"u_{self.db.name}", RIGHTS[self.rights]
        self.execute(f"DROP USER IF EXISTS {user}")
        if self.family == "mysql":
            self.execute(f"CREATE USER {user} IDENTIFIED BY '{PASSWORD}'")
            self.execute(f"GRANT {rights} ON {self.db.name}.* TO {user}")
        else:
            self.execute(f"CREATE USER {user} PASSWORD '{PASSWORD}'; GRANT {rights} ON item TO {user}")
            self.execute(f"GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO {user}")
        return make_url(url).set(username=user).render_as_string(hide_password=False)

    def execute(self, sql):
        cursor = self._connection.cursor()
        cursor.execute(sql)
        return cursor.fetchall() if cursor.description else []

    def read(self):
        columns = self.columns.values()
        rows = self.execute(f"SELECT {', '.join(kind.read.format(kind.name) for kind in columns)} FROM item")
        return [
            {kind.name: None if value is None else kind.parse(value) for kind, value in zip(columns, row, strict=True)}
            for row in rows
        ]

    def content(self, values):
        """What a record with these values shows today: a dropped column is gone, and an added one has its default."""
        return tuple([values.get(name, kind.default) for name, kind in self.columns.items()])

    def triggered(self, values, old=None):
        """What the triggers make of a new record, or of an update of `old`."""
        values = dict(values)
        if "key" in self.triggers and not old and values["code"] and values["v"] is not None and values["v"] % 3 == 0:
            values["code"] += "x"
        if "value" in self.triggers and values["word"] and not (old and old["word"] == values["word"]):
            values["word"] = values["word"].replace("w", "W")
        return values

    def holds(self, values):
        return values.get("price") is None or values["price"] == round(values["price"], self.decimals)

    def requires(self, name):
        return name == "part" or (name == "code" and self.shape not in ("nullable", "id", "none"))

    def new_tag(self):
        self._others += 1
        return f"other{self._others}"

    def add_records(self, codes):
        stocked = [kind for kind in self.columns.values() if kind.stock]
        keys = [name for name in ("code", "part", "alt") if name in self.columns]
        rows = []
        for code in codes:
            tag = self.new_tag()
            key = {"code": f"'c{code}'", "part": "1", "alt": f"'a{code}'"}
            odd = (self._pick.choice([*kind.stock, "NULL"]) for kind in stocked)
            rows.append(f"('{tag}', {', '.join([*map(key.get, keys), *odd])})")
        if rows:
            names = ", ".join(["tag", *keys, *(kind.name for kind in stocked)])
            self.execute(f"INSERT INTO item ({names}) VALUES {', '.join(rows)}")

    def add_column(self):
        default = self._pick.choice([None, "new"])
        kind = kinds.Kind(self.new_tag(), "VARCHAR(20)" + f" DEFAULT '{default}'" * bool(default), default=default)
        self.execute(f"ALTER TABLE item ADD COLUMN {kind.name} {kind.sql}")
        self.columns[kind.name] = kind
        return kind.name

    def drop_column(self, name):
        self.execute(f"ALTER TABLE item DROP COLUMN {name}")
        del self.columns[name]

    def retype_price(self, decimals):
        sql = f"DECIMAL(12,{decimals})"
        self.execute(f"ALTER TABLE item {'MODIFY price' if self.family == 'mysql' else 'ALTER price TYPE'} {sql}")
        self.columns["price"], self.decimals = replace(kinds.PRICE, sql=sql), decimals

    def _definition(self):
        types = {name: kind.sql + " NOT NULL" * self.requires(name) for name, kind in self.columns.items()}
        parts = [
            f"{name} {SHORTHANDS[self.family]['{serial}'] if name == 'id' else sql}" for name, sql in types.items()
        ]
        if "stamp" in self.triggers:
            parts.append(f"updated_at {'TEXT' if self.family == 'sqlite' else 'TIMESTAMP(6) NULL'}")
        for place, key in enumerate(self.keys):
            if key != ("id",):
                parts.append(f"{'UNIQUE' if place or self.shape == 'nullable' else 'PRIMARY KEY'} ({', '.join(key)})")
        return f"CREATE TABLE item ({', '.join(parts)})"
