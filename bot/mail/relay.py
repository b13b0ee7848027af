"""Hands mail to the site's relay."""

import smtplib
import socket
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from bot.channels import PermanentError, TemporaryError
from bot.settings import RelaySettings

_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_TIMEOUT_SECONDS = 60
_NEEDS_LOGIN = 530


@cache
def client_tls(ca_file: Path | None) -> ssl.SSLContext:
    """Checks the certificate and its host name, which smtplib by itself does not."""
    return ssl.create_default_context(cafile=ca_file)


@contextmanager
def connect(settings: RelaySettings) -> Iterator[smtplib.SMTP]:
    """A session that is secured and signed in. Any failure is a TemporaryError, since the operator can mend it."""
    if not settings.host:
        raise TemporaryError("no relay is set: give relay.host")
    port = settings.port or _PORTS[settings.security]
    try:
        with closing(_open(settings, settings.host, port)) as session:
            if settings.security == "starttls":
                session.starttls(context=client_tls(settings.ca_file))
            session.ehlo_or_helo_if_needed()
            if settings.username and settings.password:
                session.login(settings.username, settings.password.get_secret_value())
            yield session
            # The mail is accepted by now, whatever becomes of the farewell.
            with suppress(OSError):
                session.quit()
    except smtplib.SMTPResponseException as error:
        raise TemporaryError(refusal(error.smtp_code, error.smtp_error)) from None
    except (OSError, UnicodeError) as error:
        problem = error if isinstance(error, OSError) else "its name or the login is not ASCII"
        raise TemporaryError(f"the relay {settings.host}:{port} failed: {problem}") from None


def send(settings: RelaySettings, sender: str, recipient: str, message: bytes) -> None:
    international = not (sender + recipient).isascii()
    with connect(settings) as session:
        if international and not session.has_extn("smtputf8"):
            raise PermanentError("the relay takes only ASCII addresses")
        try:
            session.sendmail(sender, [recipient], message, ["SMTPUTF8", "BODY=8BITMIME"] if international else [])
        except smtplib.SMTPRecipientsRefused as error:
            raise _failure(*error.recipients[recipient]) from None
        except smtplib.SMTPResponseException as error:
            raise _failure(error.smtp_code, error.smtp_error) from None


def _open(settings: RelaySettings, host: str, port: int) -> smtplib.SMTP:
    if settings.security == "tls":
        context = client_tls(settings.ca_file)
        return smtplib.SMTP_SSL(host, port, socket.gethostname(), timeout=_TIMEOUT_SECONDS, context=context)
    return smtplib.SMTP(host, port, socket.gethostname(), timeout=_TIMEOUT_SECONDS)


def _failure(code: int, text: bytes | str) -> Exception:
    permanent = code >= 500 and code != _NEEDS_LOGIN
    return (PermanentError if permanent else TemporaryError)(refusal(code, text))


def refusal(code: int, text: bytes | str) -> str:
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return f"the relay said {code} {' '.join(words.split())}"
