"""What the views that take a form share."""

import re
from collections.abc import Callable, Iterable

from flask import abort, flash, redirect, request
from werkzeug import Response

from bot.actions import ActionError
from bot.store import staff
from bot.web.context import backend

NOBODY = "-"
"""A form's value for no assignee or no cause. No name starts with it."""

# Browsers read //host and /\host as another site, and drop tabs and line ends before they do.
_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")


def go_on(default: str) -> Response:
    """Redirect to the page of this site that the request names as `next`, or else to the default."""
    wanted = request.values.get("next", "")
    return redirect(wanted if _LOCAL_PATH.fullmatch(wanted) else default, 303)


def whole_number(text: str) -> int | None:
    """A number as people type a ticket's, with or without its #."""
    found = re.fullmatch(r"#?([0-9]{1,15})", text.strip())
    return int(found[1]) if found else None


def ticked_versions() -> dict[int, int]:
    """The tickets that are ticked in the form, each with the version that its sender saw."""
    ticked = {}
    for value in request.form.getlist("ticket"):
        ticket_id, _, version = map(whole_number, value.partition(":"))
        if ticket_id is None or version is None:
            abort(400)
        ticked[ticket_id] = version
    return ticked


def chosen_assignee(name: str) -> str:
    """An account's name, or empty for nobody."""
    if name == NOBODY:
        return ""
    with backend().database.read() as connection:
        if not staff.get(connection, name):
            raise ActionError("Choose a member of staff to assign to.")
    return name


def do_each(ticket_ids: Iterable[int], action: Callable[[int], None], done: str) -> list[int]:
    """Act on each ticket, tell how it went, and return those that refused. `done` holds a {} for the count."""
    count, refusals = 0, {}
    for ticket_id in ticket_ids:
        try:
            action(ticket_id)
            count += 1
        except ActionError as error:
            refusals[ticket_id] = str(error)
    if count:
        flash(done.format("1 ticket" if count == 1 else f"{count} tickets"))
    if refusals:
        # The message travels in the cookie, so it has to stay short.
        reasons = " ".join(list(dict.fromkeys(refusals.values()))[:3])
        flash(f"{len(refusals)} left unchanged. {reasons}", "error")
    return list(refusals)
