"""An OpenDocument spreadsheet's styles, with its number styles put as Excel's format codes."""

from collections.abc import Container, Iterable

from gui_importer.sources.formats.archive import walk_xml
from gui_importer.sources.formats.number_formats import mixes_currencies
from gui_importer.sources.marks import font_marks

_PARTS = {
    "number:year": "yyyy",
    "number:month": "mm",
    "number:day": "dd",
    "number:day-of-week": "ddd",
    "number:hours": "h",
    "number:minutes": "mm",
    "number:seconds": "ss",
    "number:scientific-number": "0E+0",
    "number:fraction": "?/?",
}


class Styles:
    def __init__(self) -> None:
        self.hidden_tables: set[str] = set()
        self._codes: dict[str, str] = {}  # by number style
        self._positive: dict[str, str] = {}  # a number style's variant for numbers from zero up
        self._number_styles: dict[str, str] = {}  # by cell style
        self._parents: dict[str, str] = {}
        self._bold: dict[str, bool] = {}  # by cell or text style, where it says
        self.struck: dict[str, bool] = {}
        self._name = ""
        self._code = ""
        self._in_text = self._done = False
        self._embedded: int | None = None

    def read(self, pieces: Iterable[bytes]) -> None:
        self._done = False
        for _ in walk_xml(pieces, self._start, self._end, self._text):
            if self._done:
                break

    def mixes_currencies(self) -> bool:
        return mixes_currencies(map(self.code, self._number_styles))

    def marks(self, cell_style: str) -> int:
        return font_marks(*(said.get(self._source(cell_style, said)) for said in (self._bold, self.struck)))

    def _source(self, cell_style: str, said: Container[str]) -> str:
        """The style itself, or its nearest parent that has a say."""
        for _ in self._parents:  # bounded, should the parents form a ring
            if cell_style in said or cell_style not in self._parents:
                break
            cell_style = self._parents[cell_style]
        return cell_style

    def code(self, cell_style: str) -> str:
        name = self._number_styles.get(self._source(cell_style, self._number_styles), "")
        code = self._codes.get(name, "")
        return f"{self._codes.get(self._positive[name], '')};{code}" if name in self._positive else code

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        get = attributes.get
        if tag == "office:body":
            self._done = True
        elif tag == "style:style":
            self._name = get("style:name", "")
            if get("style:family") == "table-cell":
                self._parents[self._name] = get("style:parent-style-name", "")
                if number_style := get("style:data-style-name"):
                    self._number_styles[self._name] = number_style
        elif tag == "style:default-style":
            self._name = "(default)"
        elif tag == "style:text-properties":
            if weight := get("fo:font-weight"):
                self._bold[self._name] = weight in ("bold", "600", "700", "800", "900")
            if line := get("style:text-line-through-style"):
                self.struck[self._name] = line != "none"
        elif tag == "style:table-properties" and get("table:display") == "false":
            self.hidden_tables.add(self._name)
        elif tag == "style:map" and get("style:condition") in ("value()>=0", "value()>0"):
            self._positive[self._name] = get("style:apply-style-name", "")
        elif tag.startswith("number:") and tag.endswith("-style"):
            self._name = get("style:name", "")
            self._code = "[h]" if get("number:truncate-on-overflow") == "false" else ""
        elif tag == "number:number":
            self._code += _digits(attributes)
        elif tag in ("number:text", "number:embedded-text", "number:currency-symbol"):
            self._in_text = True
            self._embedded = int(attributes["number:position"]) if "number:position" in attributes else None
        else:
            self._code += _PARTS.get(tag, "")

    def _end(self, tag: str) -> None:
        self._in_text = False
        if tag.startswith("number:") and tag.endswith("-style"):
            self._codes[self._name] = self._code + ("%" if tag == "number:percentage-style" else "")

    def _text(self, text: str) -> None:
        if not self._in_text:
            return
        literal = "".join(f"\\{mark}" for mark in text)
        at = len(self._code)
        if self._embedded is not None:  # so many digits left of the point
            whole = self._code.partition(".")[0]
            places = [index for index, mark in enumerate(whole) if mark == "0" and whole[index - 1 : index] != "\\"]
            at = [0, *places, len(whole)][max(-1 - self._embedded, -len(places) - 2)]
        self._code = self._code[:at] + literal + self._code[at:]


def _digits(attributes: dict[str, str]) -> str:
    whole = "0" * min(int(attributes.get("number:min-integer-digits", 1)), 30) or "#"
    if "number:decimal-places" not in attributes and len(whole) == 1:
        return "General"
    decimals = min(int(attributes.get("number:decimal-places", 0)), 30)
    grouping = "#," if attributes.get("number:grouping") == "true" else ""
    scaling = "," if "number:display-factor" in attributes else ""
    return grouping + whole + ("." + "0" * decimals if decimals else "") + scaling
