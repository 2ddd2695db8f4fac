"""Which database a past run was made in."""

import os

from gui_importer.errors import Question, Refused, Topic
from gui_importer.language import tr
from gui_importer.runs.journal_format import Header
from gui_importer.runs.passwords import unlocked
from gui_importer.targets import Address

PLACE_VARIABLE = "GUI_IMPORTER_RUN_PLACE"
_confirmed: set[str] = set()  # each a run's token and a place, until the program ends


def address_of(header: Header, password: str | None) -> Address:
    """The run's database, ready to connect to. Raises `Refused` with a question where the journal leaves it open."""
    address = Address.as_written(header.database, password)
    # 0.1.0 kept the URL as it was typed, and did not note which of several hosts had answered.
    if not address.is_whole or (len(address.each_server()) > 1 and address.place != header.place):
        address = Address.parse(header.database, password)
        subject = f"{header.token} {address.place}"
        if subject not in _confirmed and os.environ.get(PLACE_VARIABLE) != address.place:
            text = tr(
                "This run was made by an earlier version, which did not note all of the database's address. "
                "Today {url} leads to {place}. Go on only if the run was made there."
            ).format(url=Address.as_written(header.database), place=address.place)
            advice = tr("If it was, set the environment variable {variable} to {place}.")
            advice = advice.format(variable=PLACE_VARIABLE, place=address.place)
            raise Refused(f"{text} {advice}", Question(Topic.RUN_PLACE, text, subject=subject))
    return unlocked(address)


def confirm_place(question: Question) -> None:
    """Answer a RUN_PLACE question with yes."""
    _confirmed.add(question.subject)


def confirm_by_job(header: Header, address: Address) -> None:
    """A job has nobody to ask. Its own `address` answers, where that is also the place that the run noted."""
    if address.place == header.place:
        _confirmed.add(f"{header.token} {address.place}")
