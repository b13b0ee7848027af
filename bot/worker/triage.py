"""Diagnoses each ticket that has news, and does what the reply policy says."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, select

from bot import policy
from bot.channels import Channel
from bot.drafting import Draft, answered_cause, asked_messages, save_draft, send_reply, write_draft
from bot.engines import EngineHolder
from bot.loops import log_failure
from bot.metrics import DIAGNOSIS_SECONDS
from bot.replies import render_text
from bot.settings import Settings
from bot.store import history, leases, messages, outbox, tables, tickets
from bot.store.database import OUTAGES, Database
from bot.store.records import Message, Priority, State, Ticket
from classifiers.diagnosis import Diagnosis

log = logging.getLogger(__name__)

_STATES: dict[policy.Outcome, State] = {
    "ignore": "ignored",
    "leave": "answered",
    "hand-over": "open",
    "draft": "open",
    "delay": "scheduled",
    "send": "answered",
}


def triage_tickets(
    settings: Settings, database: Database, engines: EngineHolder, channel: Channel, *, limit: int
) -> int:
    """Triage a batch of the channel's tickets, and return its size."""
    seconds = settings.worker.lease_seconds
    with leases.claim(database, tables.tickets, channel.name, limit=limit, seconds=seconds) as claim:
        if not claim.ids:
            return 0
        with database.read() as connection:
            claimed = tickets.get_many(connection, claim.ids)
            deadly = _deadly(connection, claim.ids)
        # Diagnosis is the slow part, so it runs outside the transaction.
        drafts: dict[int, Draft | None] = {}
        threads = {}
        for ticket in claimed.values():
            if ticket.id not in deadly:
                with database.read() as connection:
                    thread = messages.thread(connection, ticket.id)
                drafts[ticket.id] = _draft(engines, ticket, thread)
                # The policy reads no logs, and a batch of them could fill the memory.
                threads[ticket.id] = [replace(each, post=replace(each.post, parts=())) for each in thread]
        with database.write() as connection:
            # A new message or a reply by staff has voided the claim on its ticket.
            for ticket_id, ticket in sorted(tickets.get_many(connection, claim.held(connection)).items()):
                if draft := drafts.get(ticket_id):
                    case = _case(connection, settings, channel, ticket, threads[ticket_id], draft.diagnosis)
                    _carry_out(connection, engines, case, draft)
                else:
                    _hand_over_undiagnosed(connection, ticket)
    return len(claim.ids)


def _deadly(connection: Connection, ids: Sequence[int]) -> set[int]:
    columns = tables.tickets.c
    return set(
        connection.scalars(select(columns.id).where(columns.id.in_(ids), columns.attempts > leases.MAX_ATTEMPTS))
    )


def _draft(engines: EngineHolder, ticket: Ticket, thread: Sequence[Message]) -> Draft | None:
    if not asked_messages(ticket, thread):
        return Draft(Diagnosis("ignore"), "")
    stands = ticket.staff_verdict and ticket.cause in engines.current.catalogue.causes
    try:
        with DIAGNOSIS_SECONDS.time():
            return write_draft(engines, ticket, thread, chosen=ticket.cause if stands else None)
    except OUTAGES:
        raise
    except Exception as error:
        log_failure(f"diagnosing ticket {ticket.id} failed", error)
        return None


def _case(
    connection: Connection,
    settings: Settings,
    channel: Channel,
    ticket: Ticket,
    thread: Sequence[Message],
    diagnosis: Diagnosis,
) -> policy.Case:
    now = time.time()

    def sent_within(seconds: float, asker: str | None) -> int:
        return outbox.count_capped(connection, since=now - seconds, asker=asker)

    # An answer in a merged thread is none to this ticket's asker, who has not seen it.
    seen = [each for each in thread if each.scope == ticket.scope or each.role in ("asker", "machine")]
    return policy.Case(ticket, seen, diagnosis, channel.policy(ticket), settings.policy, now, sent_within)


def _carry_out(connection: Connection, engines: EngineHolder, case: policy.Case, draft: Draft) -> None:
    ticket = case.ticket
    rule = policy.decide(case)
    state = _STATES[rule.outcome]
    if ticket.priority > Priority.NORMAL:
        state = "open"
    elif rule.outcome == "leave" and ticket.state == "resolved":
        state = "resolved"
    changes: dict[str, Any] = {"rule": rule.name, "state": state}
    changes |= leases.due(case.send_at) if rule.outcome == "delay" else leases.DONE
    if state != "resolved":
        changes["resolved_at"] = None
    if not ticket.staff_verdict:
        changes["bot_cause"] = answered_cause(draft.diagnosis)
    save_draft(connection, ticket, draft if rule.outcome in ("draft", "delay") else replace(draft, text=""), **changes)
    history.record(connection, ticket.id, "rule", rule.name)
    if rule.outcome == "send":
        text = render_text(draft.diagnosis, automatic=True, templates=engines.templates)
        send_reply(connection, ticket, asked_messages(ticket, case.thread)[-1], text, draft.diagnosis)
    fields = {"ticket": ticket.id, "channel": ticket.channel, "outcome": rule.outcome, "rule": rule.name}
    log.info("ticket %(ticket)d: %(outcome)s, by the rule %(rule)s", fields, extra=fields)


def _hand_over_undiagnosed(connection: Connection, ticket: Ticket) -> None:
    tickets.update(
        connection,
        ticket.id,
        state="open",
        rule="unreadable",
        priority=max(Priority.TROUBLE, ticket.priority),
        trouble="This thread crashed the diagnosis. The service's log says where.",
        draft="",
        version=ticket.version + 1,
        **leases.DONE,
    )
    history.record(connection, ticket.id, "rule", "unreadable")
