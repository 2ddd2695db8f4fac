"""What the window calls each choice."""

from pathlib import PurePath

from gui_importer.language import tr
from gui_importer.mapping import Blank, DateOrder, DecimalMark, Mode, Rule
from gui_importer.targets import Address


def modes() -> dict[Mode, str]:
    return {
        Mode.INSERT: tr("Add every row as a new record"),
        Mode.UPSERT: tr("Add new records and update existing ones"),
        Mode.UPDATE: tr("Only update existing records"),
        Mode.SKIP_EXISTING: tr("Add new records and skip existing ones"),
    }


def blanks() -> dict[Blank, str]:
    return {Blank.KEEP: tr("Keeps the stored value"), Blank.CLEAR: tr("Clears the stored value")}


def date_orders() -> dict[DateOrder, str]:
    return {DateOrder.DMY: tr("Day first"), DateOrder.MDY: tr("Month first")}


def decimal_marks() -> dict[DecimalMark, str]:
    return {DecimalMark.POINT: tr("Decimal point"), DecimalMark.COMMA: tr("Decimal comma")}


def delimiters() -> dict[str, str]:
    return {",": tr("Comma"), ";": tr("Semicolon"), "\t": tr("Tab"), "|": tr("Bar")}


def encoding(name: str) -> str:
    script = {
        "utf-8": tr("Unicode"),
        "utf-16": tr("Excel's Unicode text"),
        "gb18030": tr("Simplified Chinese"),
        "big5": tr("Traditional Chinese"),
        "cp932": tr("Japanese"),
        "cp949": tr("Korean"),
        "cp1251": tr("Cyrillic"),
        "cp1252": tr("Western European"),
    }.get(name)
    return f"{name} ({script})" if script else name


def listing(names: list[str] | tuple[str, ...], most: int = 8) -> str:
    shown = ", ".join(names[:most])
    return tr("{names} and {count:,} more").format(names=shown, count=len(names) - most) if names[most:] else shown


def duration(seconds: float) -> str:
    if seconds < 10:
        return tr("{seconds:.1f} s").format(seconds=seconds)
    minutes, rest = divmod(round(seconds), 60)
    if not minutes:
        return tr("{seconds} s").format(seconds=rest)
    if minutes < 60:
        return tr("{minutes} min {seconds} s").format(minutes=minutes, seconds=rest)
    return tr("{hours} h {minutes} min").format(hours=minutes // 60, minutes=minutes % 60)


def rules() -> dict[Rule, str]:
    return {Rule.ROUND: tr("rounded"), Rule.TRUNCATE: tr("cut to fit"), Rule.EMPTY: tr("blank is empty text")}


def database(address: Address) -> str:
    if address.family == "sqlite":
        return PurePath(address.database).name
    return tr("{database} on {host}").format(database=address.database, host=address.host or "localhost")
