"""Signing in and out, and changing one's password."""

from flask import Blueprint, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from bot import accounts
from bot.store import staff
from bot.web.context import backend, staff_name
from bot.web.forms import go_on
from bot.web.security import public

blueprint = Blueprint("account", __name__)


@blueprint.route("/sign-in", methods=["GET", "POST"])
@public
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("sign-in.html")
    name = accounts.account_name(request.form.get("name", ""))
    try:
        _check_password(name, request.form.get("password", ""))
    except accounts.AccountError as error:
        flash(str(error), "error")
        return render_template("sign-in.html"), 429 if isinstance(error, accounts.ThrottledError) else 403
    _start_session(name)
    return go_on(url_for("inbox.show"))


@blueprint.get("/sign-in/<token>")
@public
def follow_link(token: str) -> ResponseReturnValue:
    if request.method == "HEAD":  # A link checker must not use it up.
        return ""
    with backend().database.write() as connection:
        started = staff.redeem_link(connection, token)
    if not started:
        flash("That link has been used or has expired.", "error")
        return render_template("sign-in.html"), 403
    _keep(started)
    return redirect(url_for("inbox.show"), 303)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    with backend().database.write() as connection:
        staff.end_session(connection, session["token"])
    session.clear()
    return redirect(url_for(".sign_in"), 303)


@blueprint.route("/account", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    name, database = staff_name(), backend().database
    with database.read() as connection:
        everyone = staff.accounts(connection)
    has_password = any(account.password_hash for account in everyone if account.name == name)
    if request.method != "POST":
        return render_template("account.html", accounts=everyone, has_password=has_password)
    try:
        if request.form["new"] != request.form["again"]:
            raise accounts.AccountError("The two new passwords differ.")
        if has_password:
            _check_password(name, request.form["current"])
        accounts.set_password(database, name, request.form["new"])
    except accounts.AccountError as error:
        flash(str(error), "error")
    else:
        _start_session(name)
        flash("Your password is set, and your other sessions have ended.")
    return redirect(url_for(".show"), 303)


def _check_password(name: str, password: str) -> None:
    accounts.check_password(backend().database, name, password, address=request.remote_addr or "")


def _start_session(name: str) -> None:
    with backend().database.write() as connection:
        _keep(staff.start_session(connection, name))


def _keep(token: str) -> None:
    session.clear()
    session.permanent = True
    session["token"] = token
