"""Lays out the outbox's entries and posts them."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

from sqlalchemy import Connection

from bot.engines import EngineHolder
from bot.replies.blocks import Button, Layout, Payload, pages
from bot.replies.mrkdwn import typed_sections
from bot.replies.rendering import unwrap
from bot.slack import NAME
from bot.slack.api import Api, RefusedError
from bot.slack.records import Place, scope_of, thread_key
from bot.store import messages, outbox, tickets
from bot.store.database import OUTAGES, Database
from bot.store.records import Outgoing
from classifiers.diagnosis import Diagnosis

Kind = Literal["note", "text", "alternative", "share"]
"""Beside the core's `reply`. A note is mrkdwn, a text is plain, and the other two carry a diagnosis."""


def enqueue(
    connection: Connection,
    kind: Kind,
    place: Place,
    text: str = "",
    *,
    key: str | None = None,
    ticket_id: int | None = None,
    diagnosis: Diagnosis | None = None,
) -> None:
    outbox.enqueue(
        connection,
        NAME,
        place.route,
        text,
        kind=kind,
        key=key,
        ticket_id=ticket_id,
        asker=place.user,
        diagnosis=diagnosis,
    )


class Poster:
    def __init__(self, api: Api, database: Database, engines: EngineHolder) -> None:
        self._api = api
        self._database = database
        self._engines = engines

    def post(self, entry: Outgoing) -> None:
        place = Place.of(entry.route)
        # A message that only its reader sees is gone when Slack reloads, so a reply by staff is never sent as one.
        if place.response_url and not entry.staff and self._respond(entry, place):
            return
        payloads = self._payloads(entry, place, ephemeral=False)
        posted = self._api.call(
            "chat.postMessage",
            channel=place.user if place.private else place.channel,
            thread_ts=None if place.private else place.thread_ts or None,
            **payloads[place.page],
        )
        if place.private and entry.ticket_id:
            self._follow_thread(entry.ticket_id, place.user, posted["channel"], posted["ts"])
        if place.page + 1 < len(payloads):
            # One page an entry, so that a 429 in the middle repeats none.
            with self._database.write() as connection:
                outbox.enqueue(
                    connection,
                    NAME,
                    replace(place, page=place.page + 1).route,
                    entry.text,
                    key=f"{entry.key}+",
                    ticket_id=entry.ticket_id,
                    asker=entry.asker,
                    staff=entry.staff,
                )

    def _respond(self, entry: Outgoing, place: Place) -> bool:
        """False if the response URL is spent: it serves five times in 30 minutes."""
        payload = self._payloads(entry, place, ephemeral=place.private)[0]
        payload |= {"response_type": "ephemeral" if place.private else "in_channel", "replace_original": False}
        if place.thread_ts:
            payload["thread_ts"] = place.thread_ts
        try:
            self._api.respond(place.response_url, payload)
        except RefusedError:
            return False
        return True

    def _payloads(self, entry: Outgoing, place: Place, *, ephemeral: bool) -> list[Payload]:
        layout = Layout(self._engines.templates)
        if entry.kind == "note":
            return [layout.message(entry.text)]
        heading = []
        if entry.staff:
            heading = [layout.note("from_staff", staff=entry.staff, subject=self._subject(entry, place))]
        elif entry.kind == "share":
            heading = [layout.note("shared_by", user=place.user)]
        if not (diagnosis := entry.diagnosis):
            return pages(heading + typed_sections(unwrap(entry.text)))
        paragraphs = [*heading, layout.diagnosis(diagnosis, alternative=entry.kind == "alternative")]
        # Buttons on a shared answer would show others more of a private question than its asker chose to.
        if entry.kind == "share":
            return [layout.message("\n\n".join(paragraphs))]
        buttons: list[Button] = ["person"]
        if diagnosis.verdict == "answer":
            buttons = ["helped", "not_it", "person"]
            if ephemeral and entry.kind == "reply":
                buttons.append("share")
        elif diagnosis.verdict == "ask" and not entry.staff:
            paragraphs.append(layout.note("continue_in_private" if ephemeral else "continue_in_thread"))
        return [layout.message("\n\n".join(paragraphs), buttons, entry.key)]

    def _subject(self, entry: Outgoing, place: Place) -> str:
        """A direct message stands in no thread, so it must say what it answers."""
        with self._database.read() as connection:
            ticket = tickets.get(connection, entry.ticket_id) if place.private and entry.ticket_id else None
        return ticket.subject if ticket and ticket.asker == place.user else ""

    def _follow_thread(self, ticket_id: int, user: str, channel: str, ts: str) -> None:
        # The message has left, and failing now would send it again.
        with suppress(*OUTAGES), self._database.write() as connection:
            messages.add_keys(connection, ticket_id, scope_of(channel, user), [thread_key(channel, ts)])
