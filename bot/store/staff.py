"""Staff accounts, their sessions, and the count of failed sign-ins. All processes share them."""

import hashlib
import secrets
import time
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, func, select

from bot.store.database import insert_if_new
from bot.store.tables import sign_in_attempts, signing_keys, staff_accounts, staff_tokens

FIRST_ACCOUNT = "admin"
SESSION_SECONDS = 14 * 86400
LINK_SECONDS = 86400
THROTTLE_SECONDS = 15 * 60
# A guesser at one address is stopped long before the account's owner, at another, is locked out.
_ATTEMPT_LIMITS = {("name", "address"): 5, ("address",): 30, ("name",): 50}

_SIGNED_IN = select(staff_tokens.c.name).where(
    staff_tokens.c.digest == bindparam("digest"), staff_tokens.c.expires_at > bindparam("now")
)


@dataclass(frozen=True, slots=True)
class Account:
    name: str
    password_hash: str
    """Empty for the account that the one-time link made, until it sets a password."""
    created_at: float


def accounts(connection: Connection) -> list[Account]:
    return [Account(*row) for row in connection.execute(select(staff_accounts).order_by(staff_accounts.c.name))]


def get(connection: Connection, name: str) -> Account | None:
    row = connection.execute(select(staff_accounts).filter_by(name=name)).first()
    return Account(*row) if row else None


def save(connection: Connection, name: str, password_hash: str) -> None:
    """Add an account, or give it a new password and end its sessions."""
    connection.execute(insert_if_new(connection, staff_accounts), {"name": name, "created_at": time.time()})
    connection.execute(staff_accounts.update().filter_by(name=name), {"password_hash": password_hash})
    connection.execute(staff_tokens.delete().where((staff_tokens.c.name == name) | staff_tokens.c.name.is_(None)))


def remove(connection: Connection, name: str) -> bool:
    """Its sessions go with it."""
    return connection.execute(staff_accounts.delete().filter_by(name=name)).rowcount > 0


def start_session(connection: Connection, name: str) -> str:
    return _issue(connection, name, SESSION_SECONDS)


def signed_in(connection: Connection, token: str) -> str | None:
    name: str | None = connection.scalar(_SIGNED_IN, {"digest": _digest(token), "now": time.time()})
    return name


def end_session(connection: Connection, token: str) -> None:
    connection.execute(staff_tokens.delete().filter_by(digest=_digest(token)))


def issue_link(connection: Connection) -> str | None:
    """A token for `redeem_link`, unless someone can sign in with a password."""
    if any(account.password_hash for account in accounts(connection)):
        return None
    return _issue(connection, None, LINK_SECONDS)


def redeem_link(connection: Connection, token: str) -> str | None:
    """Use up every link, and return a session of the first account."""
    link = staff_tokens.delete().filter_by(digest=_digest(token), name=None)
    if not connection.execute(link.where(staff_tokens.c.expires_at > time.time())).rowcount:
        return None
    save(connection, FIRST_ACCOUNT, "")
    return start_session(connection, FIRST_ACCOUNT)


def admit_attempt(connection: Connection, name: str, address: str) -> bool:
    """Count an attempt before its password is checked, so that guesses sent side by side count too."""
    now = time.time()
    attempt = {"name": name, "address": address}
    connection.execute(sign_in_attempts.delete().where(sign_in_attempts.c.created_at < now - THROTTLE_SECONDS))
    for keys, limit in _ATTEMPT_LIMITS.items():
        alike = select(func.count()).select_from(sign_in_attempts).filter_by(**{key: attempt[key] for key in keys})
        if connection.execute(alike).scalar_one() >= limit:
            return False
    connection.execute(sign_in_attempts.insert(), {**attempt, "created_at": now})
    return True


def forgive_attempts(connection: Connection, name: str, address: str) -> None:
    connection.execute(sign_in_attempts.delete().filter_by(name=name, address=address))


def signing_key(connection: Connection) -> str:
    """The key of the session cookies. It is no way in by itself: a cookie must also hold a session's token."""
    connection.execute(insert_if_new(connection, signing_keys), {"purpose": "cookies", "key": secrets.token_hex()})
    key: str = connection.execute(select(signing_keys.c.key).filter_by(purpose="cookies")).scalar_one()
    return key


def _issue(connection: Connection, name: str | None, seconds: float) -> str:
    now = time.time()
    token = secrets.token_urlsafe()
    connection.execute(staff_tokens.delete().where(staff_tokens.c.expires_at <= now))
    connection.execute(staff_tokens.insert(), {"digest": _digest(token), "name": name, "expires_at": now + seconds})
    return token


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
