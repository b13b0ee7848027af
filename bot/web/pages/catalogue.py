"""The causes that the bot knows."""

from collections import Counter

from flask import Blueprint, abort, render_template, request

from bot.lookup import explain, general_advice
from bot.store import tickets
from bot.web.context import backend
from knowledge.catalogue import Cause
from knowledge.catalogue.cause import fill

blueprint = Blueprint("catalogue", __name__)

_MAX_WORDS = 20


def matching_causes(query: str) -> list[Cause]:
    """Those that have every word somewhere. The more of them in its title or ID, the earlier a cause comes."""
    words = query.casefold().split()[:_MAX_WORDS]
    scored = []
    for cause in backend().engines.current.catalogue.causes.values():
        name = f"{cause.id} {cause.title}".casefold()
        rest = " ".join([cause.explanation, *(knob.name for knob in cause.knobs), *cause.examples]).casefold()
        if all(word in name or word in rest for word in words):
            prominence = sum((word in name) + (word in cause.id) + (f"/{word}" in cause.id) for word in words)
            scored.append((prominence, cause))
    return [cause for _, cause in sorted(scored, key=lambda each: -each[0])]


@blueprint.get("/causes")
def show() -> str:
    catalogue = backend().engines.current.catalogue
    words, area = request.args.get("q", "").strip(), request.args.get("area", "")
    found = matching_causes(words)
    looked_up = explain(words, catalogue) if words else None
    return render_template(
        "catalogue.html",
        words=words,
        area=area,
        areas=sorted(Counter(map(_area, found)).items()),
        total=len(found),
        causes=[cause for cause in found if area in ("", _area(cause))],
        meaning=looked_up.text if looked_up and looked_up.found else "",
    )


@blueprint.get("/causes/<area>/<name>")
def cause(area: str, name: str) -> str:
    found = backend().engines.current.catalogue.causes.get(f"{area}/{name}") or abort(404)
    with backend().database.read() as connection:
        count = tickets.count(connection, tickets.Filter(cause=found.id))
    return render_template(
        "cause.html", cause=found, advice=general_advice(found), question=fill(found.question, {}), ticket_count=count
    )


def _area(cause: Cause) -> str:
    return cause.id.partition("/")[0]
