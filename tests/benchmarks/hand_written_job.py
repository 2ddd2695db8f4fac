"""The job that people write: URL. A page of 1,000 rows goes to 10 threads, with one upsert statement for each row.

It is given every advantage: the bare driver, one transaction for 100 rows, and no OFFSET.
"""

import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from urllib.parse import unquote, urlsplit

THREADS, ROWS = 10, 100

url = urlsplit(sys.argv[1])
mark = "?" if url.scheme == "sqlite" else "%s"
upsert = f"INSERT INTO book_t (number, name, author, price) VALUES ({mark}, {mark}, {mark}, {mark}) " + (
    "ON DUPLICATE KEY UPDATE name = VALUES(name), author = VALUES(author), price = VALUES(price)"
    if url.scheme == "mysql"
    else "ON CONFLICT (number) DO UPDATE SET name = excluded.name, author = excluded.author, price = excluded.price"
)
own = threading.local()
# SQLite has one writer, and threads that found it busy would spend most of their time asleep.
turn = threading.Lock() if url.scheme == "sqlite" else nullcontext()


def connect():
    if url.scheme == "sqlite":
        return sqlite3.connect(url.path[1:], timeout=600)
    if url.scheme == "postgresql":
        import psycopg

        return psycopg.connect(sys.argv[1])
    import pymysql

    login = {"user": url.username, "password": unquote(url.password)}
    return pymysql.connect(host=url.hostname, port=url.port, database=url.path[1:], **login)


def handle(rows):
    if not hasattr(own, "connection"):
        own.connection = connect()
    cursor = own.connection.cursor()
    with turn:
        for row in rows:
            cursor.execute(upsert, row[1:])
        cursor.execute(f"UPDATE book_ti_t SET handle_flag = 1 WHERE id IN ({','.join(str(row[0]) for row in rows)})")
        own.connection.commit()


reader = connect()
with ThreadPoolExecutor(THREADS) as pool:
    while True:
        cursor = reader.cursor()
        cursor.execute(
            "SELECT id, number, name, author, price FROM book_ti_t WHERE handle_flag = 0"
            f" ORDER BY id LIMIT {THREADS * ROWS}"
        )
        page = cursor.fetchall()
        reader.commit()
        if not page:
            break
        list(pool.map(handle, [page[start : start + ROWS] for start in range(0, len(page), ROWS)]))
