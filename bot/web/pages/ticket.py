"""One ticket, and all that staff do to it."""

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bot import actions, policy
from bot.drafting import asked_messages
from bot.store import history, messages, outbox, staff, tickets, votes
from bot.web.context import backend, staff_name
from bot.web.conversation import job_timeline, shown_thread
from bot.web.forms import chosen_assignee, whole_number
from bot.web.pages.catalogue import matching_causes
from bot.web.pages.incidents import recent_incidents

blueprint = Blueprint("ticket", __name__, url_prefix="/tickets/<int:ticket_id>")

_MAX_CHOICES = 30
_MAX_ALIKE = 4


@blueprint.get("")
def show(ticket_id: int) -> str:
    engines = backend().engines
    with backend().database.read() as connection:
        ticket = actions.get_ticket(connection, ticket_id)
        thread = messages.thread(connection, ticket_id)
        events = history.of_ticket(connection, ticket_id)
        alike = (
            tickets.find(connection, tickets.Filter(cause=ticket.cause), limit=_MAX_ALIKE + 1) if ticket.cause else []
        )
        waiting = tickets.find(connection, tickets.Filter(states=["open"]), limit=200)
        outgoing = outbox.of_ticket(connection, ticket_id)
        surroundings = {
            "undelivered": [each for each in outgoing if each.state in ("pending", "failed")],
            "withdrawn": [each.text for each in outgoing if each.state == "cancelled"],
            "votes": votes.of_ticket(connection, ticket_id),
            "accounts": [account.name for account in staff.accounts(connection)],
            "incident": next((each for each in recent_incidents(connection) if ticket_id in each.ticket_ids), None),
        }
    asked = asked_messages(ticket, thread)
    notes = [event for event in events if event.kind == "note"]
    return render_template(
        "ticket.html",
        ticket=ticket,
        entries=[*shown_thread(engines, ticket, thread), *notes],
        events=events,
        timeline=job_timeline(engines, ticket, thread),
        alike=[each for each in alike if each.id != ticket_id][:_MAX_ALIKE],
        following=_following([each.id for each in waiting], ticket_id),
        recipient=asked[-1] if asked and asked[-1].route else None,
        left_out=sorted({each.author for each in thread if each.role == "asker" and each.scope != ticket.scope}),
        relay_missing=ticket.channel == "mail" and not backend().settings.relay.host,
        reasons=policy.REASONS,
        **surroundings,
    )


@blueprint.get("/messages/<int:message_id>/<int:position>.txt")
def plain_text(ticket_id: int, message_id: int, position: int) -> Response:
    with backend().database.read() as connection:
        thread = messages.thread(connection, actions.get_ticket(connection, ticket_id).id)
    parts = next((message.post.parts for message in thread if message.id == message_id), ())
    return Response(parts[position].text, mimetype="text/plain") if position < len(parts) else abort(404)


@blueprint.get("/causes")
def pick_cause(ticket_id: int) -> str:
    with backend().database.read() as connection:
        ticket = actions.get_ticket(connection, ticket_id)
    words = request.args.get("q", "").strip()
    found = matching_causes(words) if words else []
    return render_template("pick-cause.html", ticket=ticket, words=words, causes=found[:_MAX_CHOICES], total=len(found))


@blueprint.post("")
def act(ticket_id: int) -> ResponseReturnValue:
    try:
        shown_next = _carry_out(request.form["action"], ticket_id)
    except actions.ActionError as error:
        # Shown again at once, not by a redirect, so that what was typed is still in its box.
        flash(str(error), "error")
        return show(ticket_id), 409
    return redirect(url_for(".show", ticket_id=shown_next), 303)


def _carry_out(verb: str, ticket_id: int) -> int:
    """Returns the ticket to show next."""
    database, name, form = backend().database, staff_name(), request.form
    match verb:
        case "send":
            version = whole_number(form["version"])
            actions.send_draft(
                database, ticket_id, staff=name, version=-1 if version is None else version, text=form["text"]
            )
            flash("The reply is in the outbox.")
        case "cause":
            actions.choose_cause(database, backend().engines, ticket_id, form["cause"], staff=name)
            flash("The draft is rewritten for that cause.")
        case "assign":
            actions.assign(database, ticket_id, chosen_assignee(form["assignee"]), staff=name)
        case "note":
            actions.add_note(database, ticket_id, form["note"], staff=name)
        case "merge":
            if not (target := whole_number(form["into"])):
                raise actions.ActionError("Give the number of the ticket to merge into.")
            actions.merge(database, ticket_id, into=target, staff=name)
            flash(f"Ticket {ticket_id} is merged into this one.")
            return target
        case "resolve":
            actions.resolve(database, ticket_id, staff=name)
        case "reopen":
            actions.reopen(database, ticket_id, staff=name)
        case "dismiss":
            actions.dismiss(database, ticket_id, staff=name)
        case "retry":
            actions.retry_delivery(database, ticket_id, staff=name)
        case _:
            abort(400)
    return ticket_id


def _following(waiting: list[int], ticket_id: int) -> int | None:
    """The open ticket after this one, or else the first."""
    position = waiting.index(ticket_id) if ticket_id in waiting else -1
    return next((each for each in waiting[position + 1 :] + waiting if each != ticket_id), None)
