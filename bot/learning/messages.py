"""Turns what an archive holds into masked messages, with their authors, parents, visibility and links."""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC
from email.utils import parsedate_to_datetime
from urllib.parse import quote

from bot.loops import log_failure
from bot.mail.headers import Headers
from bot.mail.identifiers import outbox_key_in
from bot.mail.machines import machine_mark
from bot.mail.routing import archived_at, author_of, list_post, references_of
from bot.slack.text import as_typed
from knowledge.archives import ChatMessage, Damage, Entry, Mail
from knowledge.archives.quoting import shortened, split_reply, without_footer
from knowledge.archives.threads import Message, has_reply_prefix
from knowledge.posts.masking import mask_secrets
from knowledge.posts.post import Post, UnreadableError
from knowledge.posts.reader import Reader

LINK_FIELDS = ("id", "hash", "page", "channel", "ts")

_FIELD = re.compile(r"\{(\w*)\}")
_LIST_HEADERS = ("list-id", "list-post", "x-beenthere", "x-mailing-list")


@dataclass(frozen=True, slots=True)
class Automatic:
    """A bounce, a digest, an auto-reply or one of the bot's own replies."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Origin:
    """What the operator says of an archive."""

    public: bool = False
    links: str = ""
    """A web address with some of LINK_FIELDS in braces."""

    def __post_init__(self) -> None:
        names = _FIELD.findall(self.links)
        if self.links and not (re.fullmatch(r"https?://\S+", self.links) and names and set(names) <= set(LINK_FIELDS)):
            fields = ", ".join(f"{{{name}}}" for name in LINK_FIELDS)
            raise ValueError(f"a link pattern is a web address with one or more of {fields}")

    def link(self, **values: str) -> str:
        if not all(values.get(name) for name in _FIELD.findall(self.links)):
            return ""
        return _FIELD.sub(lambda field: quote(values[field[1]], safe="/@" if field[1] == "page" else "@"), self.links)


def read_messages(entries: Iterable[Entry], reader: Reader, origin: Origin) -> Iterator[Message | Damage | Automatic]:
    for entry in entries:
        try:
            if isinstance(entry, Mail):
                yield _from_mail(entry, reader, origin)
            else:
                yield _from_chat(entry, reader, origin) if isinstance(entry, ChatMessage) else entry
        except UnreadableError as error:
            yield Damage(entry.source, str(error))
        except Exception as error:
            log_failure("reading an archived message failed", error)
            yield Damage(entry.source, f"it crashed the reader ({type(error).__name__})")


def _from_mail(mail: Mail, reader: Reader, origin: Origin) -> Message | Automatic:
    headers = Headers(mail.raw)
    if not any(name in headers for name in ("from", "subject", "message-id")):
        raise UnreadableError("it has no sender, subject or Message-ID")
    # Archives drop List-Post, but a list that munges From signs it.
    list_address = list_post(headers) or (author_of(headers, "").key if " via " in headers.text("from") else "")
    author = author_of(headers, list_address)
    message_id = next(iter(headers.message_ids("message-id")), "")
    on_list = any(name in headers for name in _LIST_HEADERS)
    if _is_automatic(headers, author.key, on_list=on_list) or outbox_key_in(message_id):
        return Automatic()
    post = reader.mail(mail.raw)
    if not post.subject and not any(part.text.strip() for part in post.parts):
        raise UnreadableError("it has no text")

    # A personal mailbox holds letters beside the list's posts.
    is_letter = ("received" in headers or "delivered-to" in headers) and not on_list
    identity = message_id or "\n".join([author.key, headers.first("date"), post.subject, *post.body.split()])
    bare_id = message_id.strip("<>")
    message_hash = base64.b32encode(hashlib.sha1(bare_id.encode()).digest()).decode() if bare_id else ""
    message = Message(
        key=_key(identity),
        parents=tuple(map(_key, references_of(headers))),
        subject=post.subject,
        sent_at=_time_of(headers.first("date")),
        public=origin.public and not is_letter and "yes" not in headers.keywords("x-no-archive"),
        author="" if author.key == list_address else author.key,
        author_name=mask_secrets(author.name),
        url=archived_at(headers) or origin.link(id=bare_id, hash=message_hash, page=mail.page),
    )
    if not message.is_reply:
        return replace(message, text=_with_files(without_footer(post.body), post))
    reply = split_reply(post.body)
    # Without a prefix in its subject it may be a new question, whose quote marks set off a log.
    own = reply.own if reply.attribution or has_reply_prefix(post.subject) else without_footer(post.body)
    return replace(
        message, text=_with_files(own, post), quoted=shortened(reply.quoted), attribution=reply.attribution[:1000]
    )


def _is_automatic(headers: Headers, author: str, *, on_list: bool) -> bool:
    mark = machine_mark(headers, author, (), null_sender=False)
    # Until version 2.1, Mailman marked every post as bulk.
    is_old_post = on_list and "bulk" in headers.keywords("precedence") and "auto-submitted" not in headers
    return bool(mark) and not (mark == "auto-reply" and is_old_post)


def _from_chat(chat: ChatMessage, reader: Reader, origin: Origin) -> Message:
    return Message(
        key=_key(f"{chat.channel}/{chat.ts}"),
        parents=() if chat.thread_ts == chat.ts else (_key(f"{chat.channel}/{chat.thread_ts}"),),
        sent_at=float(chat.ts),
        public=origin.public and chat.is_open,
        author=chat.address.lower(),
        account=chat.account,
        author_name=mask_secrets(chat.name),
        text=shortened(reader.text(as_typed(chat.text)).body),
        url=origin.link(channel=chat.channel, ts=chat.ts.replace(".", "")),
    )


def _with_files(body: str, post: Post) -> str:
    return shortened("\n\n".join([body, *(part.text for part in post.parts if part.name)]))


def _key(identity: str) -> str:
    """A digest, since a Message-ID often holds its sender's name and must outlast `forget`."""
    return hashlib.blake2b(identity.encode(errors="replace"), digest_size=12).hexdigest()


def _time_of(date: str) -> float:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return 0
