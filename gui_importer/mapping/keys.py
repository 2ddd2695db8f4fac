"""The key by which rows find their records."""

from collections.abc import Collection

from gui_importer.errors import Question, Refused, Remedy, Topic
from gui_importer.language import tr
from gui_importer.mapping.value_text import quote_all
from gui_importer.options import Mode
from gui_importer.targets import Table


def mapped_keys(table: Table, columns: Collection[str]) -> list[tuple[str, ...]]:
    """The primary and unique keys whose columns are all among `columns`, each set of columns once."""
    keys: dict[frozenset[str], tuple[str, ...]] = {}
    for key in table.keys:
        if all(name in columns for name in key.columns):
            keys.setdefault(frozenset(key.columns), key.columns)
    return list(keys.values())


def choose_key(table: Table, columns: Collection[str], mode: Mode, wanted: tuple[str, ...]) -> tuple[str, ...]:
    if not mode.looks_up:
        return ()
    if unfed := [name for name in wanted if name not in columns]:
        raise Refused(tr("The key needs {columns}, which no header feeds.").format(columns=quote_all(unfed)))
    if wanted:
        return tuple(dict.fromkeys(wanted))
    keys = mapped_keys(table, columns)
    if len(keys) == 1:
        return keys[0]
    if keys:
        choices: dict[str, tuple[str, ...]] = {", ".join(key): () for key in keys}
        message = tr("Rows could find their records by more than one key: {keys}.")
        question = Question(Topic.KEY, tr("Which key tells that a row is already in the table?"), choices=choices)
        raise Refused(message.format(keys=quote_all(choices)), question, Remedy(tr("Choose one with {how}."), "key"))
    if not mode.needs_key:
        return ()
    message = tr("The mode {mode} needs a key, and the file feeds no primary or unique key of {table}.")
    remedy = Remedy(tr("Name the columns that identify a record with {how}."), "key")
    raise Refused(message.format(mode=mode, table=table.name), None, remedy)
