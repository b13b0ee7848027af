"""The rules for staff names and passwords. The web queue and the command line share them."""

import re
import unicodedata
from functools import cache

from werkzeug.security import check_password_hash, generate_password_hash

from bot.store import staff
from bot.store.database import Database

MIN_PASSWORD_CHARACTERS = 8
MAX_NAME_CHARACTERS = 64
_NAME = re.compile(rf"\w[\w.@+-]{{0,{MAX_NAME_CHARACTERS - 1}}}")


class AccountError(Exception):
    """Nothing changed. The message is for whoever tried it."""


class ThrottledError(AccountError):
    pass


def account_name(typed: str) -> str:
    """Phones capitalise a name and add a space."""
    return _normal(typed).strip().lower()


def set_password(database: Database, name: str, password: str) -> None:
    """Add the account if it is new. Its sessions end."""
    if not _NAME.fullmatch(name):
        raise AccountError(f"A name has up to {MAX_NAME_CHARACTERS} letters, digits and . _ @ + -, and no spaces.")
    if len(password) < MIN_PASSWORD_CHARACTERS:
        raise AccountError(f"A password has at least {MIN_PASSWORD_CHARACTERS} characters.")
    password_hash = generate_password_hash(_normal(password))
    with database.write() as connection:
        staff.save(connection, name, password_hash)


def check_password(database: Database, name: str, password: str, *, address: str) -> None:
    name = name[: MAX_NAME_CHARACTERS + 1]
    with database.write() as connection:
        admitted = staff.admit_attempt(connection, name, address)
        account = staff.get(connection, name)
    if not admitted:
        raise ThrottledError(f"Too many failed attempts. Try again in {staff.THROTTLE_SECONDS // 60} minutes.")
    known = account.password_hash if account else ""
    # An unknown name takes as long as a known one.
    if not check_password_hash(known or _decoy_hash(), _normal(password)) or not known:
        raise AccountError("The name or the password is wrong.")
    with database.write() as connection:
        staff.forgive_attempts(connection, name, address)


def _normal(text: str) -> str:
    """Keyboards differ in how they spell an accented letter."""
    return unicodedata.normalize("NFC", text)


@cache
def _decoy_hash() -> str:
    return generate_password_hash("")
