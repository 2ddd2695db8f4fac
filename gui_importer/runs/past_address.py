"""Which database a past run was made in."""

from gui_importer.errors import Question, Refused, Remedy, Topic
from gui_importer.home.passwords import unlocked
from gui_importer.language import tr
from gui_importer.runs.journal.format import Header
from gui_importer.targets import Address


class OtherDatabase(Refused):
    """The run's address may lead to another database than it did. The user can say that it is the right one."""

    def __init__(self, problem: str) -> None:
        remedy = Remedy(tr("If it is the right one, as after an upgrade, add {how}."), "anyway", (True,))
        super().__init__(problem, Question(Topic.ANYWAY, problem), remedy)


def address_of(header: Header, password: str | None, anyway: bool = False) -> Address:
    """The run's database, ready to connect to. Raises `OtherDatabase` where the journal leaves it open."""
    written = Address.as_written(header.database, password)
    if header.identity or (written.is_whole and len(written.each_server()) == 1):
        return unlocked(written)
    # A journal of version 1 has the URL as it was typed, which libpq completed from the environment.
    address = Address.parse(header.database, password)
    if not anyway and not (written.host and written.database and address.place == header.place):
        text = tr(
            "This run was made by an earlier version, which did not note all of the database's address. "
            "Today {url} leads to {place}. Go on only if the run was made there."
        )
        raise OtherDatabase(text.format(url=written, place=address.place))
    return unlocked(address)
