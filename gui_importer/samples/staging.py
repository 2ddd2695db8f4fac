"""A staging table of books, as another system would fill it."""

from itertools import islice

from gui_importer.samples.books import Book
from gui_importer.samples.sample import Sample
from gui_importer.samples.tables import making
from gui_importer.sources import CHUNK_ROWS, cell_text
from gui_importer.targets import Address, records_of

STAGING_TABLE = "books_staging"


def fill_staging(address: Address, sample: Sample) -> None:
    """Make the table and fill it. Its columns are text, so it takes bad books too. An existing one is never touched."""
    columns = ", ".join(f"{name} VARCHAR(200)" for name in Book._fields)
    create = f"CREATE TABLE {STAGING_TABLE} (id {address.dialect.id_type}, {columns}, "
    create += f"handle_flag SMALLINT NOT NULL DEFAULT 0){address.dialect.table_options}"
    books = sample.books(repeats=False)  # an upsert would take a repeated ISBN for an update
    with making(STAGING_TABLE, address) as database:
        database.execute(create)
        records = records_of(database, database.table(STAGING_TABLE))
        database.begin()
        while rows := [tuple(cell_text(cell) or None for cell in book) for book in islice(books, CHUNK_ROWS)]:
            records.insert(Book._fields, rows, (), ())
        database.commit()
        database.execute(f"CREATE INDEX {STAGING_TABLE}_flag ON {STAGING_TABLE} (handle_flag, id)")
