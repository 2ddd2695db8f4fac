"""What to move from a staging table, and how."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from gui_importer.mapping import Blank, Profile
from gui_importer.runs import Outcome
from gui_importer.targets import Address, Database, TableName, Value

LADDER = (60, 300, 1800, 7200, 43_200)


@dataclass(frozen=True)
class Written:
    """A staged row that has just been written, with its values by the real table's columns."""

    id: int
    outcome: Outcome
    values: Mapping[str, Value]


class Rejected(Exception):
    """Raised by a write step: some row of the batch must fail, for this reason. Which one is found by stepping."""


WriteStep: TypeAlias = Callable[[Database, Sequence[Written]], None]


@dataclass(frozen=True)
class Integration:
    """A job that upserts the waiting rows of `source` into `table`. It ignores the profile's mode, key and blank."""

    address: Address
    source: TableName | str
    table: TableName | str
    key: tuple[str, ...] = ()  # of `table`; none means its one key whose columns are all mapped
    flag: str = "handle_flag"
    profile: Profile = field(default_factory=Profile)
    blank: Blank = Blank.CLEAR
    ladder: tuple[int, ...] = LADDER  # seconds to wait after the first failure, the second, and so on
    workers: int = 1
    shards: int | None = None
    shard_by: str | None = None
    cluster: str | None = None  # the address of a Dask scheduler
    steps: tuple[WriteStep, ...] = ()  # each is called in the transaction of every batch, after it is written
