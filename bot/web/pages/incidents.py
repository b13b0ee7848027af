"""Tickets that share a symptom, and answering several tickets together."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from bot import actions
from bot.lookup import explain
from bot.store import facets, incidents, tickets
from bot.store.incidents import Incident
from bot.web.context import backend, staff_name
from bot.web.forms import do_each, ticked_versions, whole_number

blueprint = Blueprint("incidents", __name__)

WINDOWS = (1, 2, 7)
"""How many days back an incident may reach."""
_DEFAULT_DAYS = 2
_MAX_TOGETHER = 500


@dataclass(frozen=True, slots=True)
class Group:
    incident: Incident
    ticket_ids: Sequence[int]
    open: Sequence[int]
    """Those that still wait for an answer."""


def recent_incidents(connection: Connection, days: int = _DEFAULT_DAYS) -> list[Group]:
    """Those with open tickets first. Tickets that share several hosts or errors make one incident."""
    since = time.time() - days * 86400
    found = incidents.find(connection, since=since)
    states = facets.states_since(connection, since) if found else {}
    groups: dict[frozenset[int], Group] = {}
    for incident in found:
        ids = [each for each in incident.ticket_ids if states.get(each, "ignored") != "ignored"]
        if len(ids) > 1:
            waiting = [each for each in ids if states[each] in ("open", "scheduled")]
            groups.setdefault(frozenset(ids), Group(incident, ids, waiting))
    return sorted(groups.values(), key=lambda group: not group.open)


@blueprint.get("/incidents")
def show() -> str:
    days = _days()
    with backend().database.read() as connection:
        groups = recent_incidents(connection, days)
        samples = tickets.get_many(connection, [each for group in groups[:100] for each in group.ticket_ids[-4:]])
    return render_template("incidents.html", groups=groups, samples=samples, days=days, windows=WINDOWS)


@blueprint.get("/incidents/answer")
def answer() -> str:
    cause, host, shape = (request.args.get(name, "") for name in ("cause", "host", "shape"))
    with backend().database.read() as connection:
        groups = recent_incidents(connection, _days())
    by_symptom = {(each.incident.cause, each.incident.host, each.incident.shape): each for each in groups}
    group = by_symptom.get((cause, host, shape)) or abort(404)
    others = sorted(set(group.ticket_ids) - set(group.open))
    return together_page([*group.open, *others], ticked=group.open, incident=group.incident)


@blueprint.post("/incidents/answer")
def send() -> ResponseReturnValue:
    database, versions = backend().database, ticked_versions()
    text = request.form["text"].strip("\r\n")
    with_drafts = "with_drafts" in request.form

    def send_one(ticket_id: int) -> None:
        with database.read() as connection:
            draft = actions.get_ticket(connection, ticket_id).draft if with_drafts else ""
        reply = "\n\n".join(part for part in (text, draft) if part.strip())
        actions.send_draft(database, ticket_id, staff=staff_name(), version=versions[ticket_id], text=reply)

    if not versions:
        flash("No ticket was ticked, so nothing was sent.", "error")
        return together_page([whole_number(each) or 0 for each in request.form.getlist("listed")], ticked=()), 400
    if refused := do_each(versions, send_one, "Answered {}."):
        return together_page(refused, ticked=()), 409
    return redirect(url_for("inbox.show"), 303)


def together_page(
    ticket_ids: Collection[int], *, ticked: Collection[int] | None = None, incident: Incident | None = None
) -> str:
    ids = list(ticket_ids)[:_MAX_TOGETHER]
    with backend().database.read() as connection:
        found = tickets.get_many(connection, ids)
    # The catalogue's own words, since one asker's draft quotes a log that the others must not see.
    catalogue = backend().engines.current.catalogue
    general = explain(incident.cause, catalogue).text if incident and incident.cause in catalogue.causes else ""
    return render_template(
        "together.html",
        tickets=[found[each] for each in ids if each in found],
        left_out=len(ticket_ids) - len(ids),
        ticked=set(ids if ticked is None else ticked),
        incident=incident,
        general=general,
    )


def _days() -> int:
    days = request.args.get("days", _DEFAULT_DAYS, type=int)
    return days if days in WINDOWS else abort(400)
