"""Column types, each with what a file may say and what the table must then hold."""

import datetime as dt
import json
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class Kind:
    """A column, and how the oracle reads it: `parse` is given the result of the SQL in `read`."""

    name: str
    sql: str
    good: Callable = None  # gives a cell and the value that it stands for, from a small number
    bad: tuple = ()  # cells that the column cannot hold as they are
    stock: tuple = ()  # SQL for the records that are there before, with values that no file could give
    read: str = "{}"
    parse: Callable = lambda value: value
    default: object = None


def same(make):
    return lambda n: (str(make(n)), make(n))


def decimal(value):
    return Decimal(str(value))


def document(text):
    return json.dumps(json.loads(text, parse_float=str), sort_keys=True)


def instants(zone):
    def good(n):
        moment = dt.datetime(2024, 1 + n % 12, 5, 12, n, tzinfo=ZoneInfo(zone))
        cell = moment.astimezone(dt.UTC).isoformat() if n % 2 else f"{moment:%Y-%m-%d %H:%M:%S}"
        return cell, int(moment.timestamp())

    return good


def json_cell(n):
    text = f'{{"b": {n}, "a": [0.1234567890123456789{n}1, "书"]}}'
    return text, document(text)


ID = Kind("id", "INTEGER")
TAG = Kind("tag", "VARCHAR(20)")  # tells which row, or which other writer, a record is from
CODE = Kind("code", "VARCHAR(12)")
PART = Kind("part", "INTEGER")
ALT = Kind("alt", "VARCHAR(12)")
V = Kind("v", "INTEGER CHECK (v >= 0)", same(int), ("-1", "many"), ("7",))
WORD = Kind("word", "VARCHAR(12)", same(lambda n: f"{'wW'[n % 2]}'{n}\\é"[: 3 + n % 3]), ("w" * 40,), ("'low'", "'UP'"))
PRICE = Kind("price", "DECIMAL(9,3)", same(lambda n: Decimal(n) / 8), ("0.123456",), ("2.125", "3.5"), parse=decimal)
NOTE = Kind("note", "VARCHAR(20) DEFAULT 'none'", default="none")  # no file feeds it

FIXED = Kind("fixed", "CHAR(5)", lambda n: (f"a{n}".ljust(5), f"a{n}"), ("abcdefgh",), ("'a1'",), parse=str.rstrip)
JSON = Kind("doc", "JSON", json_cell, ("{oops",), ("'[1.10]'",), parse=document)
FLOAT = Kind("wide", "DOUBLE PRECISION", same(lambda n: n + 0.123456789012), ("wet",), ("0.30000000000000004",))


def odd_kinds(family, zone, locale):
    sizes = same(lambda n: "SML"[n % 3]), ("XXL",), ("'M'",)
    single = same(lambda n: decimal(f"{n}.1")), ("1234567.89",), ("0.7",)
    raw = lambda n: (f"0xff00{n:02x}", bytes([255, 0, n])), ()
    if family == "sqlite":
        return [
            *(FIXED, JSON, FLOAT),
            Kind("seen", "DATETIME", same(lambda n: f"2024-03-05 12:{n:02}:00"), ("2024-02-30",), ("1709640000",)),
            Kind("raw", "BLOB", same(lambda n: f"b{n}"), (), ("X'80'", "X''")),
            Kind("anything", "", same(lambda n: f"x{n}"), (), ("1", "1.0", "X'31'")),
            Kind("flag", "BOOLEAN", lambda n: (("no", "yes")[n % 2], n % 2), ("perhaps",), ("1",)),
        ]
    if family == "mysql":
        twice = ("'2024-10-27 00:30:00'", "'2024-10-27 01:30:00'")  # in UTC: Berlin's clocks show 02:30 for both
        czech = lambda n: (f"č{n}", f"č{n}".encode("cp1250").hex().upper())  # noqa: E731
        return [
            *(FIXED, JSON, FLOAT),
            Kind("seen", "TIMESTAMP NULL", instants(zone), ("1901-01-01 00:00:00",), twice, "UNIX_TIMESTAMP({})"),
            Kind("size", "ENUM('S','M','L')", *sizes),
            Kind("single", "FLOAT", *single, parse=decimal),
            Kind("latin", "VARCHAR(9) CHARACTER SET latin1", same(lambda n: f"é€{n}"), ("书",), ("X'E9'",)),
            Kind("czech", "VARCHAR(9) CHARACTER SET cp1250", czech, ("书",), ("X'4181'",), "HEX({})"),
            Kind("raw", "VARBINARY(4)", *raw, ("X'80'",)),
        ]
    text = "{}::text"
    yen = locale == "ja_JP"  # which has no hundredths
    money = same(lambda n: decimal(n + 1000) if yen else decimal(f"{n}.25")), ("12.5" if yen else "12.505",)
    days = lambda n: (f"{n} days", n * 86_400), ("3 days 04:00:00",), ("'2 days'",)
    return [
        *(FIXED, FLOAT),
        Kind("doc", "JSONB", JSON.good, JSON.bad, JSON.stock, text, document),
        Kind("seen", "TIMESTAMPTZ", instants(zone), ("soon",), ("'2024-10-27 00:30Z'",), "extract(epoch FROM {})"),
        Kind("size", "size", *sizes, text),
        Kind("single", "REAL", *single, text, decimal),
        Kind("host", "INET", lambda n: (f"192.0.2.{n}", f"192.0.2.{n}/32"), ("192.0.2.999",), ("'::1'",), text),
        Kind("list", "INT[]", lambda n: (f"{{{n}, 2}}", f"{{{n},2}}"), ("{x}",), ("'[0:1]={1,NULL}'",), text),
        Kind("cash", "MONEY", *money, ("3.25::numeric",), "{}::numeric"),
        Kind("span", "INTERVAL DAY", *days, "extract(epoch FROM {})"),
        Kind("query", "TSQUERY", lambda n: (f"a & b{n}", f"'a' & 'b{n}'"), ("a & &",), ("'x | y'",), text),
    ]
