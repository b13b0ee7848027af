"""What the buttons under an answer do. Each press is recorded before it is acknowledged, and a repeat adds nothing."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection

from bot import actions
from bot.replies.blocks import Layout
from bot.slack import NAME, posting
from bot.slack.records import Place
from bot.store import history, outbox, tickets, votes
from bot.store.database import Database
from bot.store.records import Outgoing
from classifiers.diagnosis import Diagnosis


@dataclass(frozen=True, slots=True)
class Press:
    button: str
    entry_key: str
    """The outbox entry that the button stands under."""
    key: str
    place: Place
    """Reaches the presser alone."""


def handle_press(database: Database, layout: Layout, press: Press) -> None:
    with database.read() as connection:
        entry = outbox.by_key(connection, press.entry_key)
    if entry and not _may_see(press.place.user, entry):
        entry = None
    if entry and entry.ticket_id and press.button == "person":
        actions.ask_for_person(database, entry.ticket_id, asker=press.place.user)
    with database.write() as connection:
        if note := _record(connection, layout, press, entry):
            posting.enqueue(connection, "note", press.place, note, key=press.key)


def _may_see(user: str, entry: Outgoing) -> bool:
    if entry.channel != NAME:
        return False
    place = Place.of(entry.route)
    return user == place.user or not (place.private or place.channel.startswith("D"))


def _record(connection: Connection, layout: Layout, press: Press, entry: Outgoing | None) -> str:
    """Returns what to tell the presser."""
    if not (entry and entry.ticket_id and (diagnosis := entry.diagnosis)):
        return layout.note("gone")
    if press.button == "person":
        return layout.note("person_asked", ticket=entry.ticket_id)
    if press.button == "share":
        in_channel = replace(press.place, private=False)
        key = f"share:{entry.key}"
        if not outbox.by_key(connection, key):
            history.record(connection, entry.ticket_id, "shared", press.place.channel, actor=press.place.user)
        posting.enqueue(connection, "share", in_channel, key=key, ticket_id=entry.ticket_id, diagnosis=diagnosis)
        return ""
    helped = press.button == "helped"
    votes.record(connection, entry.ticket_id, press.place.user, diagnosis.causes[0].id, helpful=helped)
    if helped:
        return layout.note("thanks")
    place = Place.of(entry.route)
    if place.private:
        place = press.place
    rest = diagnosis.causes[1:]
    if not rest and actions.get_ticket(connection, entry.ticket_id).state == "answered":
        tickets.update(connection, entry.ticket_id, state="waiting")
    alternative = Diagnosis("answer" if rest else "ask", rest)
    key = f"after:{entry.key}"
    if not outbox.by_key(connection, key):
        history.record(connection, entry.ticket_id, "not-it", rest[0].id if rest else "", actor=press.place.user)
    posting.enqueue(connection, "alternative", place, key=key, ticket_id=entry.ticket_id, diagnosis=alternative)
    return "" if press.place.user == entry.asker else layout.note("noted")
