"""Every route needs sign-in and every POST a CSRF token, unless its view is marked here."""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar

from flask import Flask, current_app, g, redirect, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask_wtf import CSRFProtect
from werkzeug import Response

from bot.store import staff
from bot.web.context import backend

View = TypeVar("View", bound=Callable[..., Any])

_PUBLIC_REQUEST_BYTES = 2**20
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}

_csrf = CSRFProtect()
_public_views: set[str] = set()


def public(view: View) -> View:
    """Serve a view without sign-in. Goes under the route's decorator."""
    _public_views.add(_name_of(view))
    return view


def for_machines(view: View) -> View:
    """Serve a view without sign-in or CSRF token: a health check, or a hook that checks a signature of its own."""
    _csrf.exempt(view)
    return public(view)


def protect(app: Flask, signing_key: str) -> None:
    app.secret_key = signing_key
    app.session_interface = _Cookies()
    app.config.update(
        # Browsers share a host's cookies among its ports, where two sites would sign each other's staff out.
        SESSION_COOKIE_NAME=f"condorbot-{hashlib.sha256(signing_key.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=staff.SESSION_SECONDS,
        # A token lasts as long as its session, so that a tab left open over lunch still sends.
        WTF_CSRF_TIME_LIMIT=None,
        # That check compares Referer with Host, which a proxy may rewrite.
        WTF_CSRF_SSL_STRICT=False,
    )
    # First, so that a stranger's upload is never parsed for its CSRF token.
    app.before_request(_require_sign_in)
    _csrf.init_app(app)
    app.after_request(_add_headers)


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure or backend().settings.http.url.startswith("https:")


def _name_of(view: Callable[..., Any]) -> str:
    return f"{view.__module__}.{view.__qualname__}"


def _require_sign_in() -> Response | None:
    view = current_app.view_functions.get(request.endpoint or "")
    if request.endpoint == "static" or (view and _name_of(view) in _public_views):
        request.max_content_length = _PUBLIC_REQUEST_BYTES
        return None
    if token := session.get("token"):
        with backend().database.read() as connection:
            g.staff = staff.signed_in(connection, token)
    if g.get("staff"):
        return None
    wanted = request.script_root + request.full_path.removesuffix("?")
    return redirect(url_for("account.sign_in", next=wanted if request.method == "GET" else None), 303)


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
