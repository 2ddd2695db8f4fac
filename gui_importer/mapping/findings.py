"""What is said about a row that failed or was corrected."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Failure:
    """`reason` is plain words that stand alone ("price: 'abc' is not a number"); `kind` groups like failures."""

    column: str | None
    kind: str
    reason: str
    detail: str = ""  # the database's own message


@dataclass(frozen=True, slots=True)
class Correction:
    """`before` is the cell as the sheet had it or, for the kind `updated`, the value that the record had."""

    column: str | None
    kind: str
    before: str | None
    after: str | None
    reason: str
