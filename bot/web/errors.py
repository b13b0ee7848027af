"""The page for a request that failed."""

from flask import Blueprint, render_template, request
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException

from bot.actions import NoSuchTicketError
from bot.loops import log_failure
from bot.store.database import OUTAGES

blueprint = Blueprint("errors", __name__)


@blueprint.app_errorhandler(Exception)
def show_error(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        status = error.code or 500
    elif isinstance(error, NoSuchTicketError):
        status = 404
    else:
        status = 503 if isinstance(error, OUTAGES) else 500
        log_failure(f"the page {request.endpoint} failed", error)
    return render_template("error.html", status=status, expired=isinstance(error, CSRFError)), status
