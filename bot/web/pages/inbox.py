"""The list of tickets."""

from flask import Blueprint, render_template

from bot.store import tickets
from bot.web.context import backend

blueprint = Blueprint("inbox", __name__)


@blueprint.get("/")
def show() -> str:
    with backend().database.read() as connection:
        return render_template("inbox.html", tickets=tickets.find(connection, tickets.Filter()))
