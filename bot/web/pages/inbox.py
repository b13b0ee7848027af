"""The list of tickets, its filters, and what is done to several at once."""

import csv
import io
import math
import time
from collections.abc import Callable
from typing import get_args

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bot import actions
from bot.store import facets, staff, tickets
from bot.store.records import State
from bot.web.context import backend, staff_name
from bot.web.filters import iso_time
from bot.web.forms import NOBODY, chosen_assignee, do_each, go_on, ticked_versions, whole_number
from bot.web.pages.incidents import recent_incidents, together_page

blueprint = Blueprint("inbox", __name__)

PAGE_SIZE = 50
# Counting every match would cost more than the page itself.
_COUNTED_PAGES = 20
_UNFINISHED: tuple[State, ...] = ("new", "open", "scheduled", "waiting")
_HOURS = {"hour": 1, "day": 24, "week": 7 * 24, "month": 30 * 24}
_FILTERS = ("q", "cause", "channel", "assignee", "age")
_EXPORTED = ("id", "created_at", "state", "channel", "venue", "asker", "subject", "cause", "assignee", "rule")


@blueprint.get("/")
def show() -> ResponseReturnValue:
    wanted = _wanted()
    if wanted.words.startswith("#") and (ticket_id := whole_number(wanted.words)):
        return redirect(url_for("ticket.show", ticket_id=ticket_id))
    page = whole_number(request.args.get("page", "")) or 1
    offset = (page - 1) * PAGE_SIZE
    filtered = any(request.args.get(name) for name in _FILTERS)
    most = offset + _COUNTED_PAGES * PAGE_SIZE
    with backend().database.read() as connection:
        found = tickets.find(connection, wanted, limit=PAGE_SIZE, offset=offset)
        by_state = tickets.count_by_state(connection, _UNFINISHED)
        if len(found) < PAGE_SIZE and (found or not offset):
            total = offset + len(found)
        else:
            total = tickets.count(connection, wanted, at_most=most)
        accounts = [account.name for account in staff.accounts(connection)]
        return render_template(
            "inbox.html",
            tickets=found,
            page=page,
            offset=offset,
            total=total,
            total_is_exact=total < most,
            filtered=filtered,
            by_state=by_state,
            accounts=accounts,
            assignees=sorted({*accounts, *facets.in_use(connection, "assignee"), wanted.assignee or ""} - {""}),
            causes=sorted({*facets.in_use(connection, "cause"), wanted.cause or ""} - {""}),
            incidents=[] if filtered or offset else [each for each in recent_incidents(connection) if each.open],
        )


@blueprint.get("/tickets.csv")
def export() -> Response:
    table = io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_ALL)
    writer.writerow(_EXPORTED)
    with backend().database.read() as connection:
        for ticket_id, created_at, *texts in tickets.columns_of(connection, _wanted(), _EXPORTED):
            writer.writerow([ticket_id, iso_time(created_at), *map(_never_a_formula, texts)])
    headers = {"Content-Disposition": "attachment; filename=tickets.csv"}
    return Response(table.getvalue().encode("utf-8-sig"), mimetype="text/csv", headers=headers)


@blueprint.post("/tickets")
def act() -> ResponseReturnValue:
    database, name, versions = backend().database, staff_name(), ticked_versions()
    verb = request.form["action"]
    if not versions:
        flash("Tick some tickets first.", "error")
        return go_on(url_for(".show"))
    if verb == "together":
        return together_page(versions)

    def assign(each: int) -> None:
        actions.assign(database, each, chosen_assignee(request.form["assignee"]), staff=name)

    verbs: dict[str, tuple[Callable[[int], None], str]] = {
        "send": (lambda each: actions.send_draft(database, each, staff=name, version=versions[each]), "Answered {}."),
        "resolve": (lambda each: actions.resolve(database, each, staff=name), "Resolved {}."),
        "reopen": (lambda each: actions.reopen(database, each, staff=name), "Reopened {}."),
        "dismiss": (lambda each: actions.dismiss(database, each, staff=name), "Dismissed {}."),
        "assign": (assign, "Assigned {}."),
    }
    do_each(versions, *(verbs.get(verb) or abort(400)))
    return go_on(url_for(".show"))


def _wanted() -> tickets.Filter:
    def chosen(name: str) -> str | None:
        value = request.args.get(name)
        return "" if value == NOBODY else value or None

    states = [state for state in get_args(State) if state == chosen("state")]
    side, _, span = (chosen("age") or "").partition("-")
    if (chosen("state") and not states) or (side and (side not in ("under", "over") or span not in _HOURS)):
        abort(400)
    moment = time.time() - 3600 * _HOURS.get(span, 0)
    return tickets.Filter(
        states=states,
        cause=chosen("cause"),
        channel=chosen("channel"),
        assignee=chosen("assignee"),
        created_after=moment if side == "under" else None,
        # Only with both bounds does SQLite start from the few recent tickets, rather than walk the whole queue.
        created_before={"over": moment, "under": math.inf}.get(side),
        words=request.args.get("q", "").strip(),
    )


def _never_a_formula(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
