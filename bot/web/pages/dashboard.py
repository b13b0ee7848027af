"""How much is asked, about what, and how well it is answered."""

from datetime import date, datetime, time, timedelta

from flask import Blueprint, abort, render_template, request

from bot.store import figures
from bot.web.charts import stacked_columns
from bot.web.context import backend

blueprint = Blueprint("dashboard", __name__)

# The days shown, and the days in one column.
SPANS = {7: 1, 30: 1, 91: 7, 364: 28}
_TOP = 8


@blueprint.get("/dashboard")
def show() -> str:
    days = request.args.get("days", 30, type=int)
    step = SPANS.get(days) or abort(400)
    dates = [date.today() + timedelta(offset) for offset in range(1 - days, 2, step)]
    bounds = [datetime.combine(day, time()).timestamp() for day in dates]
    with backend().database.read() as connection:
        return render_template(
            "dashboard.html",
            days=days,
            step=step,
            labels=[f"{day.day} {day:%b}" for day in dates[:-1]],
            periods=figures.periods(connection, bounds),
            waits=figures.waits(connection, bounds[0]),
            causes=figures.top_causes(connection, bounds[0], _TOP),
            corrections=figures.top_corrections(connection, bounds[0], _TOP),
            stacked_columns=stacked_columns,
        )
