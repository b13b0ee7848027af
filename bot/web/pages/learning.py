"""What the bot has learned, the errors that nothing explains, and the form that makes a cause."""

import time
from dataclasses import replace

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bot.actions import ActionError, get_ticket
from bot.learning import teaching
from bot.learning.following import refresh, usable_training
from bot.store import incidents, learned, site_causes
from bot.store.records import Ticket
from bot.web.context import backend, staff_name
from knowledge.catalogue import CatalogueError, Cause

blueprint = Blueprint("learning", __name__, url_prefix="/learning")

DAYS = 90
_ERRORS_SHOWN = 50


@blueprint.get("")
def show() -> ResponseReturnValue:
    with backend().database.read() as connection:
        return render_template(
            "learning.html",
            errors=incidents.unexplained(connection, since=time.time() - DAYS * 86400, limit=_ERRORS_SHOWN),
            days=DAYS,
            causes=site_causes.all_causes(connection),
            totals=learned.totals(connection),
            training=usable_training(connection),
        )


@blueprint.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    ticket_id = request.args.get("ticket", type=int)
    with backend().database.read() as connection:
        source = None if ticket_id is None else get_ticket(connection, ticket_id)
    lines = teaching.lines_to_pick(backend().database, backend().engines.current, source)
    # A line is named by a digest of its shape, so that no posted text gets into an address.
    shape = request.args.get("error")
    picked = next((line for line in lines if incidents.shape_digest(incidents.error_shape(line)) == shape), "")
    return _form(source, None, teaching.Lesson(phrase=teaching.telling_phrase(picked, source)), lines)


@blueprint.route("/causes/<path:cause_id>", methods=["GET", "POST"])
def edit(cause_id: str) -> ResponseReturnValue:
    parts = backend()
    with parts.database.read() as connection:
        cause = site_causes.get(connection, cause_id) or abort(404)
    if "remove" not in request.form:
        return _form(None, cause, teaching.lesson_of(cause), [])
    with parts.database.write() as connection:
        site_causes.remove(connection, cause.id)
    refresh(parts.settings, parts.database, parts.engines)
    flash(f"Removed {cause.id}.")
    return redirect(url_for(".show"), 303)


def _form(
    source: Ticket | None, edited: Cause | None, lesson: teaching.Lesson, lines: list[str]
) -> ResponseReturnValue:
    parts, matching, status = backend(), None, 200
    if request.method == "POST":
        lesson = _typed_lesson()
    if (picked := request.form.get("pick", type=int)) is not None and 0 <= picked < len(lines):
        lesson = replace(lesson, phrase=teaching.telling_phrase(lines[picked], source))
    elif request.method == "POST":
        engine = parts.engines.current
        try:
            if edited:
                cause = teaching.make_cause(edited.id, lesson, engine, refines=edited.refines)
            else:
                cause = teaching.new_cause(engine, lesson, source)
            matching = teaching.matching_tickets(parts.database, engine, cause, source)
            if "save" in request.form:
                teaching.teach(parts.settings, parts.database, parts.engines, cause, source, staff=staff_name())
                flash(f"Saved {cause.id}" + (f", and redrafted ticket {source.id} with it." if source else "."))
                return redirect(url_for("ticket.show", ticket_id=source.id) if source else url_for(".show"), 303)
        except (ActionError, CatalogueError) as error:
            status = 422
            for problem in str(error).splitlines():
                flash(problem[:1].upper() + problem[1:], "error")
    page = render_template("teach.html", ticket=source, edited=edited, lesson=lesson, lines=lines, matching=matching)
    return page, status


def _typed_lesson() -> teaching.Lesson:
    form = request.form
    return teaching.Lesson(
        title=form.get("title", ""),
        answer=form.get("answer", ""),
        phrase=form.get("phrase", ""),
        steps=form.get("steps", "").splitlines(),
        knobs=form.get("knobs", "").replace(",", " ").split(),
        links=form.get("links", "").splitlines(),
    )
