"""Tells a file's format by its content, and says in one sentence why a file cannot be read."""

import codecs
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.parsers.expat import ExpatError

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.sources import limits
from gui_importer.sources.formats import given_rows
from gui_importer.sources.grid import Workbook

_OLE = b"\xd0\xcf\x11\xe0"
_BARE_BIFF = re.compile(
    rb"\x09[\x00\x02\x04\x08][\x04-\x14]\x00.[\x00-\x06][\x05\x10]\x00|\x09\x08[\x08\x10]\x00", re.S
)
_MARKUP = re.compile(rb"\s*<(?:[?!]|(?:\w+:)?workbook|html|head|meta|body|style|table|[a-z].*<table)", re.I | re.S)
_OTHER_FORMATS = (b"%PDF", b"{\\rtf", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"SQLite format", b"Rar!", b"7z\xbc")
# What parsers raise when the bytes are not what the format promises. lxml's errors are syntax errors.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ExpatError,
    struct.error,
    SyntaxError,
    EOFError,
    StopIteration,
    LookupError,
    ValueError,
    TypeError,
    ArithmeticError,
    RuntimeError,
)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with reading the file into a refusal."""
    try:
        yield
    except FileNotFoundError:
        raise Refused(tr("The file {file} does not exist.").format(file=path)) from None
    except (limits.Unreadable, OSError, MemoryError, *_DAMAGE) as error:
        problem = tr("{file} cannot be read: {reason}.").format(file=path.name or path, reason=_reason(error))
        raise Refused(problem, None, *(error.remedies if isinstance(error, limits.Unreadable) else ())) from error


def _reason(error: BaseException) -> str:
    match error:
        case limits.Unreadable():
            return str(error)
        case PermissionError():
            return tr("it is locked by another program, or you have no permission to read it")
        case MemoryError():
            return tr("there is not enough memory")
        case OSError(strerror=str(reason)):
            return reason
    return str(limits.damaged())


def open_workbook(path: Path, password: str | None) -> Workbook | None:
    """The reader for the file's format, or None for delimited text. Each format's libraries load only when needed."""
    if path.is_dir():
        raise limits.Unreadable(tr("it is a folder, not a file"))
    if path.exists() and not path.is_file():
        raise limits.Unreadable(tr("it is a pipe or a device, and an import reads its file more than once"))
    with path.open("rb") as file:
        start = file.read(4096)
    if not start.removeprefix(codecs.BOM_UTF8):
        raise limits.Unreadable(tr("it is empty"))
    if path.name.startswith("~$") and len(start) < 1024:
        raise limits.Unreadable(tr("it is the lock file that Excel keeps beside an open workbook"))
    if start.startswith(given_rows.MARKER):
        return given_rows.GivenRows(path)
    if start.startswith(b"PK\x03\x04"):
        return _open_archive(_content(path))
    if start.startswith(_OLE) or _BARE_BIFF.match(start):
        return _open_binary(path, password)
    letters = start.lstrip(codecs.BOM_UTF8 + codecs.BOM_UTF16).replace(b"\0", b"")
    if _MARKUP.match(letters):
        return _open_markup(path, letters)
    if letters.startswith(b"MIME-Version:"):
        raise limits.Unreadable(tr("it is a web archive; open it in Excel and save it as a workbook"))
    if start.startswith(_OTHER_FORMATS) or not letters or _is_binary(start):
        raise limits.not_a_table()
    return None


def _content(path: Path) -> bytes:
    if path.stat().st_size > limits.MAX_UNPACKED_BYTES:
        raise limits.too_large()
    return path.read_bytes()


def _is_binary(start: bytes) -> bool:
    utf_16 = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or start.count(b"\0") * 8 > len(start)
    return not utf_16 and len(re.findall(rb"[\x02-\x08\x0e-\x19]", start)) > 2 + len(start) / 30


def _open_archive(content: bytes) -> Workbook:
    from gui_importer.sources.formats.archive import Archive

    archive = Archive(content)
    if "encrypted-package" in archive:
        raise limits.unknown_encryption()
    if "content.xml" in archive:
        from gui_importer.sources.formats.ods import Ods

        return Ods(archive)
    main = archive.related("", "officeDocument") or "xl/workbook.xml"
    if main not in archive:
        raise limits.not_a_table()
    if main.lower().endswith(".bin"):
        from gui_importer.sources.formats.xlsb import Xlsb

        return Xlsb(archive, main)
    from gui_importer.sources.formats.xlsx import Xlsx

    return Xlsx(archive, main)


def _open_binary(path: Path, password: str | None) -> Workbook:
    from gui_importer.sources.formats.encryption import decrypted
    from gui_importer.sources.formats.xls import Xls

    content = _content(path)
    if content.startswith(_OLE):
        content = decrypted(content, password, path.name)
    return _open_archive(content) if content.startswith(b"PK") else Xls(content, path.name)


def _open_markup(path: Path, letters: bytes) -> Workbook:
    if re.search(rb"<(?:\w+:)?Workbook\b", letters) and not re.search(rb"<html\b", letters, re.I):
        from gui_importer.sources.formats.xml2003 import Xml2003

        return Xml2003(_content(path), path.name)
    from gui_importer.sources.formats.html_table import HtmlTable

    return HtmlTable(_content(path), path)
