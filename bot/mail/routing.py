"""Who wrote a mail, where it was asked, which thread it belongs to and where its reply goes."""

import re
from typing import Any
from urllib.parse import unquote

from bot.channels import Incoming
from bot.mail.headers import Headers, Mailbox, is_address
from bot.mail.identifiers import thread_key
from bot.mail.machines import machine_mark, read_bounce
from bot.settings import MailSettings
from bot.store.records import Mark
from knowledge.posts.masking import mask_secrets
from knowledge.posts.post import Post

_MAILTO = re.compile(r"(?i)<mailto:([^>?]+)")
_WEB_ADDRESS = re.compile(r"<?(https?://[^\s<>]{1,500})>?")
_REPLY_SUBJECT = re.compile(r"(?i)(?:\[[^\]]*\] *)*(?:re|aw|sv|antw) *:")
_MAX_REFERENCES = 20
_NOBODY = Mailbox("", "")


def route_mail(settings: MailSettings, raw: bytes, envelope: dict[str, Any], post: Post) -> Incoming:
    headers = Headers(raw)
    own_addresses = [venue.address for venue in settings.addresses]
    addressed = [mailbox.key for mailbox in headers.mailboxes("to", "cc")]
    # IMAP has no envelope.
    delivered_to = [
        *envelope.get("recipients", ()),
        *(box.key for box in headers.mailboxes("delivered-to")),
        *addressed,
    ]
    own_address = next((address for address in delivered_to if address in own_addresses), own_addresses[0])

    list_address = list_post(headers)
    list_mark: Mark = "list-notice" if "list-post" in headers and not list_address else ""
    if named_list := next((venue.address for venue in settings.lists if venue.address in addressed), ""):
        if "list-id" in headers or own_address not in addressed:
            list_address = list_address or named_list
        elif not list_address:
            list_mark = "list-copy"

    author = author_of(headers, list_address)
    mark = machine_mark(headers, author.key, own_addresses, null_sender=envelope.get("sender") == "") or list_mark
    if not list_address and not mark:
        # A web form names the person only in Reply-To.
        author = next((box for box in headers.mailboxes("reply-to") if box.key not in own_addresses), author)

    message_id = next(iter(headers.message_ids("message-id")), "")
    references = references_of(headers)
    reply_to = list_address or author.address
    route = {
        "from": own_address,
        "to": reply_to,
        "to_list": bool(list_address),
        "subject": post.subject,
        "in_reply_to": message_id,
        "references": references,
    }
    public = any(venue.public for venue in settings.lists if venue.address == list_address)
    return Incoming(
        post=post,
        author=author.key,
        author_name=mask_secrets(author.name),
        venue=list_address or own_address,
        scope=f"list:{list_address}" if list_address else f"mail:{author.key}",
        seen_in=() if list_address else tuple(f"mail:{address}" for address in addressed),
        thread_keys=tuple(thread_key(each) for each in (*references, message_id) if each),
        route=route if reply_to else {},
        visibility="public" if public else "private",
        archive_url=archived_at(headers) if list_address else "",
        mark=mark or ("" if reply_to else "unreadable"),
        is_reply=bool(list_address and (references or _REPLY_SUBJECT.match(post.subject))),
        bounce=read_bounce(headers, raw) if mark == "bounce" else None,
    )


def archived_at(headers: Headers) -> str:
    archived = _WEB_ADDRESS.fullmatch(headers.first("archived-at").replace(" ", ""))
    return archived[1] if archived and mask_secrets(archived[1]) == archived[1] else ""


def list_post(headers: Headers) -> str:
    addresses = (unquote(address).strip().lower() for address in _MAILTO.findall(headers.first("list-post")))
    return next(filter(is_address, addresses), "")


def author_of(headers: Headers, list_address: str) -> Mailbox:
    """For DMARC a list puts `Alice via List <list@...>` in From, and moves Alice to the end of Reply-To or Cc."""
    sender = next(iter(headers.mailboxes("from")), _NOBODY)
    if not list_address or sender.key != list_address:
        return sender
    name = sender.name.rpartition(" via ")[0].strip("'\" -") or sender.name
    moved = [box for header in ("x-original-from", "reply-to", "cc") for box in reversed(headers.mailboxes(header))]
    moved = [box for box in moved if box.key != list_address]
    # The author's own Reply-To and Cc stand in the same headers, so look for the one of that name.
    named = (box for box in moved if name in (box.name, box.address.partition("@")[0]))
    return next(named, moved[0] if moved else Mailbox(name, sender.address))


def references_of(headers: Headers) -> list[str]:
    """The thread's first message and its latest, oldest first."""
    ids = list(dict.fromkeys([*headers.message_ids("references"), *headers.message_ids("in-reply-to")[:1]]))
    return ids[:1] + ids[1:][-_MAX_REFERENCES:]
