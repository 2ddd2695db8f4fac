"""What the algorithm is told about an error, and what it tells about its tries."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Generic, Literal, TypeVar

T = TypeVar("T")


class Blame(Enum):
    """Whose fault an error is. Only ROW can make an item fail."""

    ROW = "row"
    TRANSIENT = "transient"
    TOO_LARGE = "too large"
    FATAL = "fatal"


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """What `explain` makes of an error."""

    blame: Blame
    index: int | None = None  # the item of the batch that the error names; only a hint
    kept: int = 0  # leading items that stayed in, where a batch cannot be rolled back


@dataclass(frozen=True, slots=True)
class Step:
    """One try. `level`, `size`, `anchor` and `in_error` are as they were before it."""

    number: int
    kind: Literal["batch", "repair"]
    level: int
    size: int  # the ladder's
    count: int  # items sent, at most `size`
    anchor: int
    in_error: bool
    ok: bool
    error: Exception | None = None


@dataclass(frozen=True, slots=True)
class Failed(Generic[T]):
    """An item that failed alone, and its error."""

    item: T
    error: Exception


@dataclass(slots=True)
class Settled(Generic[T]):
    """A try and the items that it settled. At most one of the lists is filled."""

    step: Step
    succeeded: list[T] = field(default_factory=list)
    corrected: list[T] = field(default_factory=list)
    failed: list[Failed[T]] = field(default_factory=list)


@dataclass(slots=True)
class Processed(Generic[T]):
    """What `process` made of all the items."""

    succeeded: list[T] = field(default_factory=list)
    corrected: list[T] = field(default_factory=list)
    failed: list[Failed[T]] = field(default_factory=list)
    tries: int = 0
    stopped: bool = False  # by `max_failures`; the items after the last failed one are in no list
