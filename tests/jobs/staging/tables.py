"""A staging table and its real table, and ways to look at both."""

from gui_importer.jobs import Integration
from gui_importer.targets import Address

TABLES = (
    "CREATE TABLE author (name VARCHAR(20) PRIMARY KEY)",
    "INSERT INTO author VALUES ('ann'), ('bo'), ('cy')",
    """CREATE TABLE book_t (id {serial}, number VARCHAR(20) NOT NULL UNIQUE, name VARCHAR(40), author VARCHAR(20),
        price DECIMAL(8, 2), CHECK (price >= 0), FOREIGN KEY (author) REFERENCES author (name))""",
    """CREATE TABLE book_ti_t (id {serial}, number VARCHAR(20), name VARCHAR(40), author VARCHAR(20),
        price DECIMAL(8, 2), shard INTEGER, handle_flag INTEGER NOT NULL DEFAULT 0)""",
)


def job(db, url=None, **options):
    return Integration(Address.parse(url or db.url), "book_ti_t", "book_t", ("number",), **options)


def put(db, *rows):
    """Each row is id, number, author and price."""
    values = ", ".join(f"({id_}, '{number}', '{author}', {price}, {id_ % 3})" for id_, number, author, price in rows)
    db.execute(f"INSERT INTO book_ti_t (id, number, author, price, shard) VALUES {values}")


def put_many(db, count, keys):
    """Gives the price that each key must end with."""
    rows = [(n, f"k{n * 7 % keys}", ("ann", "bo", "cy")[n // 5 % 3], n) for n in range(1, count + 1)]
    put(db, *rows)
    return {number: price for _, number, _, price in rows}


def prices(db):
    return {number: int(price) for number, price in db.rows("SELECT number, price FROM book_t")}


def flags(db):
    return [flag for (flag,) in db.rows("SELECT handle_flag FROM book_ti_t ORDER BY id")]


def retries(db):
    return db.rows("SELECT row_id, attempts, next_try FROM gui_importer_retries ORDER BY row_id")


def count_writes(db):
    """A trigger notes the price of every write to the real table."""
    db.execute("CREATE TABLE writes (price DECIMAL(8, 2))")
    note = "INSERT INTO writes VALUES (NEW.price);"
    if db.family == "postgresql":
        db.execute(f"CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {note} RETURN NEW; END $$")
    for event in ("INSERT", "UPDATE"):
        body = "EXECUTE FUNCTION note()" if db.family == "postgresql" else f"BEGIN {note} END"
        db.execute(f"CREATE TRIGGER note_{event} AFTER {event} ON book_t FOR EACH ROW {body}")


def writes(db):
    return sorted(int(price) for (price,) in db.rows("SELECT price FROM writes"))
