"""Bytes into text: one strict decode, in the encoding that the user or the file names."""

import codecs
import io
import locale
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import webencodings

from gui_importer.errors import Question, Refused, Remedy, Topic
from gui_importer.language import tr

DEFAULT_ENCODING = "utf-8-sig"
_MARKED = {"utf-8": DEFAULT_ENCODING, "utf-16le": "utf-16", "utf-16be": "utf-16"}
_PIECE = 64 * 1024
_DECLARATION = re.compile(rb"""<(?:\?xml[^>]*encoding|meta[^>]*charset)\s*=\s*["']?([\w-]+)""", re.I)
# What programs that declare these really write.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252", "ascii": "utf-8"}


def usual_encodings() -> list[str]:
    """The encodings to offer, the system's own first."""
    own = declared_encoding(locale.getencoding()) or "utf-8"
    return list(dict.fromkeys([own, "utf-8", "gb18030", "big5", "cp1252", "utf-16", "cp932", "cp949", "cp1251"]))


def declared_encoding(label: str) -> str | None:
    """The codec for a name that a file gives for its own encoding, if there is one."""
    try:
        "".encode(label)
        name = codecs.lookup(label).name
    except LookupError:
        return None
    return _SUPERSETS.get(name, name)


def marked_encoding(start: bytes, otherwise: str) -> str:
    """The encoding that a byte order mark at the start of a file names."""
    name = webencodings.decode(start, "ascii")[1].name
    # UTF-32's mark begins like UTF-16's, and the library does not know it.
    return otherwise if "32" in otherwise and "utf" in otherwise.lower() else _MARKED.get(name, otherwise)


@contextmanager
def decoded(stream: BinaryIO, encoding: str, file_name: str) -> Iterator[io.TextIOWrapper]:
    """The stream as text, with its line ends as they are."""
    with stream:
        try:
            text = io.TextIOWrapper(stream, encoding, newline="")
        except LookupError:
            problem = tr("There is no encoding called {encoding}.").format(encoding=encoding)
            raise ask_encoding(problem, stream) from None
        with text:
            try:
                yield text
            except UnicodeError:
                name = "UTF-8" if encoding == DEFAULT_ENCODING else encoding
                problem = tr("{file} is not {encoding} text.").format(file=file_name, encoding=name)
                raise ask_encoding(problem, stream) from None


def markup_pieces(content: bytes, encoding: str | None, file_name: str) -> Iterator[str]:
    """HTML or XML as text. Unlike delimited text, these say what their encoding is."""
    found = _DECLARATION.search(content, 0, 8192)
    declared = declared_encoding(found[1].decode()) if found else None
    encoding = encoding or marked_encoding(content[:4], declared or DEFAULT_ENCODING)
    with decoded(io.BytesIO(content), encoding, file_name) as text:
        yield text.read(_PIECE).lstrip("\ufeff \t\r\n")
        while piece := text.read(_PIECE):
            yield piece


def ask_encoding(problem: str, stream: BinaryIO) -> Refused:
    stream.seek(0)
    start = stream.read(1024 * 1024)
    choices = {name: _telling_lines(start.decode(name, "replace")) for name in usual_encodings()}
    question = Question(
        Topic.ENCODING, tr("{problem} Which encoding is it in?").format(problem=problem), choices=choices
    )
    advice = tr("Name its encoding with {how}; the usual ones are gb18030, big5, cp1252 and utf-16.")
    return Refused(problem, question, Remedy(advice, "encoding"))


def _telling_lines(text: str) -> tuple[str, ...]:
    """A few lines, preferably ones that read differently in each encoding."""
    lines = [line for line in text.splitlines() if line.strip()]
    return tuple(line[:120] for line in ([line for line in lines if not line.isascii()] or lines)[:3])
