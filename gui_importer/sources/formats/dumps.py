"""The text that `mysql --batch` and PostgreSQL's COPY write: a line for each record, backslashes, and no quoting."""

import re
from collections.abc import Iterator
from typing import TextIO

from gui_importer.options import TextDialect
from gui_importer.sources import limits
from gui_importer.sources.cells import Cell
from gui_importer.sources.formats.delimited import Batch
from gui_importer.sources.notes import Places

_PIECE = 128 * 1024
_ESCAPED = re.compile(r"\\(.)", re.S)
_CONTROLS = {
    TextDialect.MYSQL: dict(zip("0tnrbZ", "\0\t\n\r\b\x1a", strict=True)),
    TextDialect.POSTGRESQL: dict(zip("tnrbfv", "\t\n\r\b\f\v", strict=True)),
}
_END_OF_COPY = "\\."


class DumpRecords:
    """One pass through such a text, as numbered records."""

    def __init__(self, stream: TextIO, dialect: TextDialect, delimiter: str) -> None:
        self._stream, self._delimiter = stream, delimiter
        self._controls = _CONTROLS[dialect]
        self._null = "NULL" if dialect is TextDialect.MYSQL else "\\N"
        self._field = re.compile(rf"((?:[^\\{re.escape(delimiter)}]++|\\.)*+){re.escape(delimiter)}", re.S)
        self.doubtful = Places()  # stays empty: nothing is quoted
        self.unended = 0  # the last row, once it is read, if it has no line end

    def __iter__(self) -> Iterator[Batch]:
        text, number = self._stream.read(_PIECE).removeprefix("\ufeff"), 1
        # mysql writes a value's carriage return as it is, so only the first line can show how lines end.
        end = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
        while text:
            more = self._stream.read(max(_PIECE, len(text)))
            *lines, rest = (text if more or text.endswith(end) else text + end).split(end)
            rows, begun = [], ""
            for line in lines:
                if line.endswith("\\") and (len(line) - len(line.rstrip("\\"))) % 2:
                    begun += line + end  # INTO OUTFILE escapes a line break itself
                elif begun or line != _END_OF_COPY:
                    rows.append(self._cells(begun + line))
                    begun = ""
            if begun and not more:
                raise limits.cut_off()
            if not (more or text.endswith(end)):
                self.unended = number + len(rows) - 1
            if rows:
                if len(widest := max(rows, key=len)) > limits.MAX_COLUMNS:
                    raise limits.too_wide(number + rows.index(widest))
                yield range(number, number + len(rows)), rows
                number += len(rows)
            if len(begun) + len(rest) > 4 * limits.MAX_CELL_LENGTH:
                raise limits.too_long(number)
            text = begun + rest + more

    def _cells(self, line: str) -> list[Cell]:
        if "\\" not in line:
            return [None if field == self._null else field for field in line.split(self._delimiter)]
        return [
            None if field in (self._null, "\\N") else _ESCAPED.sub(self._meant, field)
            for field in self._field.findall(line + self._delimiter)
        ]

    def _meant(self, escaped: re.Match[str]) -> str:
        return self._controls.get(escaped[1], escaped[1])
