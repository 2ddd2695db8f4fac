"""A report's Failed sheet is imported the way that its first file was."""

from collections.abc import Sequence
from dataclasses import replace

from gui_importer.mapping.match import find_column, find_headers
from gui_importer.mapping.plan import Plan
from gui_importer.mapping.profile import ColumnOptions, Profile
from gui_importer.targets import Table


def carry(profile: Profile, carried: Plan, headers: Sequence[str], table: Table) -> Profile:
    """`profile`, with the carried plan's choice wherever it has none of its own."""
    names = {column.name for column in table.columns}
    columns = {
        (column.name if (column := find_column(name, table)) else name): options
        for name, options in profile.columns.items()
    }
    mapped = {column.name for _, name in profile.maps if name and (column := find_column(name, table))}
    for feed in carried.feeds:
        if feed.column in names:
            own = columns.get(feed.column, ColumnOptions())
            columns[feed.column] = ColumnOptions(
                own.rules or feed.rules,
                own.date_order or profile.date_order or feed.date_order,
                own.decimal or profile.decimal or feed.decimal,
                own.date_format or feed.date_format,
                own.nulls or feed.nulls,
                own.values or feed.values,
                own.lookup or feed.lookup,
                # The name of the report is not that of the file which its rows came from.
                feed.constant if own.constant is None and feed.column not in mapped else own.constant,
                own.name_of if feed.constant is None else None,
            )
    return replace(
        profile,
        maps=(*_maps(profile, carried, headers, table), *profile.maps),
        columns=columns,
        nulls=profile.nulls or carried.nulls,
        tz=profile.tz or carried.tz,
        mode=profile.mode if profile.states("mode") else carried.mode,
        key=profile.key or carried.key,
        blank=profile.blank if profile.states("blank") else carried.blank,
    )


def _maps(profile: Profile, carried: Plan, headers: Sequence[str], table: Table) -> list[tuple[int, str | None]]:
    """Each old header's column, at the place where the header is now. Repeated headers pair up in order."""
    fed = {feed.index: feed.column for feed in carried.feeds}
    chosen = {column.name for _, name in profile.maps if name and (column := find_column(name, table))}
    free = {column.name for column in table.columns} - chosen
    maps: dict[int, str | None] = {}
    for index, header in enumerate(carried.layout.headers):
        place = next((place for place in find_headers(header, headers) if place not in maps), None)
        if place is None and index < len(headers) and headers[index] == header:
            place = index
        if place is not None and (index not in fed or fed[index] in free):
            maps[place] = fed.get(index)
    return list(maps.items())
