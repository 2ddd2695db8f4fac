"""The careful script that people write: FILE.csv URL. Each row gets a savepoint, so that a bad one fails alone."""

import csv
import sys

import sqlalchemy

file, url = sys.argv[1:]
with sqlalchemy.create_engine(url).begin() as connection, open(file, encoding="utf-8-sig", newline="") as lines:  # noqa: PTH123
    rows = csv.reader(lines)
    names = [header.lower().replace(" ", "_") for header in next(rows)]
    insert = sqlalchemy.text(f"INSERT INTO books ({', '.join(names)}) VALUES (:{', :'.join(names)})")
    for *row, in_print in rows:
        try:
            with connection.begin_nested():
                connection.execute(insert, dict(zip(names, [*row, in_print == "yes"], strict=True)))
        except sqlalchemy.exc.DBAPIError:
            print(row)
