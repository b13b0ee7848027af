"""A stored Question becomes a post, with the thread above it and its files, and finds its ticket."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from bot.channels import Incoming
from bot.slack import NAME
from bot.slack.api import Api, RefusedError
from bot.slack.files import fetch_files
from bot.slack.records import Place, Question, SlackMessage, scope_of, thread_key
from bot.slack.text import message_text
from bot.store import messages, tickets, votes
from bot.store.database import Database
from bot.store.records import Message
from classifiers.engine import Engine
from knowledge.posts.masking import mask_secrets
from knowledge.posts.post import Post

PRIVATE_VENUE = "direct"
MAX_MESSAGES_ABOVE = 50

_MAX_PAGES = 10
_FILE_PATIENCE_SECONDS = 300
_CONTINUES_WITHIN_SECONDS = 3600
_DAY = 24 * 3600


def calls_on_bot(question: Question, bot_user: str) -> bool:
    if question.via != "message" or (question.is_direct and question.ts == question.thread_ts):
        return True
    return any(f"<@{bot_user}{end}" in (question.message.get("text") or "") for end in ">|")


def place_of(question: Question) -> Place:
    if question.via in ("command", "form"):
        return _private_place(question)
    key = thread_key(question.channel, question.thread_ts)
    return Place(channel=question.channel, user=question.user, thread_ts=question.thread_ts, thread_key=key)


def incoming_of(question: Question, place: Place, post: Post, *, summons: bool) -> Incoming:
    return Incoming(
        post=post,
        author=question.user,
        author_name=question.user_name,
        venue=PRIVATE_VENUE if place.private or question.is_direct else question.channel,
        scope=scope_of(place.channel, place.user, private=place.private),
        thread_keys=(place.thread_key,),
        route=place.route,
        summons=summons,
        is_reply=not summons and question.ts != question.thread_ts,
    )


class QuestionReader:
    def __init__(self, api: Api, database: Database) -> None:
        self._api = api
        self._database = database
        self._continued: dict[str, tuple[int, str]] = {}

    def read(self, question: Question, engine: Engine, *, received_at: float) -> Incoming | None:
        identity = self._api.identity
        called = calls_on_bot(question, identity.user)
        place, above, failures = place_of(question), list[SlackMessage](), list[str]()
        if question.via == "shortcut" or (called and question.ts != question.thread_ts):
            try:
                above = self._thread_above(question)
            except RefusedError as error:
                if question.via == "shortcut":  # in a conversation that the bot is not in
                    place = _private_place(question)
                if question.ts != question.thread_ts:
                    failures.append(f"the thread above: {error}")

        scope = scope_of(place.channel, place.user, private=place.private)
        thread = self._stored_thread(scope, place.thread_key)
        known = {ts for each in thread if each.role == "asker" and each.scope == scope for ts in _place(each).read}
        fresh = [each for each in (*above, question.message) if each.get("ts") not in known]
        files = [file for each in fresh for file in each.get("files", ())]
        if not (called or thread):
            # A picture that no one asked the bot to read makes no ticket.
            files = [file for file in files if not file.get("mimetype", "").startswith(("image/", "video/", "audio/"))]
        downloads = fetch_files(self._api, files, patient=time.time() < received_at + _FILE_PATIENCE_SECONDS)
        text = "\n\n".join(filter(None, (message_text(each, bot_user=identity.user) for each in fresh)))
        if not (called or text or files):
            return None
        post = engine.reader.text(text, files=downloads.files)
        post = replace(post, unread=(*post.unread, *map(mask_secrets, failures + downloads.failures)))

        has_log = bool(files) or any(line.kind == "paste" for line in engine.study(post).lines)
        place = replace(
            place,
            read=tuple(each["ts"] for each in fresh if "ts" in each),
            authors=tuple({each["user"] for each in fresh if "user" in each}),
        )
        summons = called or (has_log and self._awaits_log(thread, question))
        incoming = incoming_of(question, place, post, summons=summons)
        if incoming.venue != PRIVATE_VENUE:
            link = f"{identity.workspace_url}archives/{place.channel}/p{place.thread_ts.replace('.', '')}"
            return replace(incoming, archive_url=link if identity.workspace_url else "")
        if has_log and not thread and question.via != "shortcut":
            return replace(incoming, thread_keys=(place.thread_key, *self._waiting_keys(scope, question)))
        return incoming

    def _thread_above(self, question: Question) -> list[SlackMessage]:
        """The thread's first message and the latest before the question, less the bot's own."""

        def pages() -> Iterator[SlackMessage]:
            cursor = None
            for _ in range(_MAX_PAGES):
                page = self._api.call(
                    "conversations.replies", channel=question.channel, ts=question.thread_ts, limit=200, cursor=cursor
                )
                yield from page["messages"]
                paging: dict[str, str] = page.get("response_metadata", {})
                if not (cursor := paging.get("next_cursor")):
                    return

        # Each page starts with the thread's first message.
        by_ts = {each["ts"]: each for each in pages() if Decimal(each["ts"]) < Decimal(question.ts)}
        above = [each for each in by_ts.values() if each.get("user") != self._api.identity.user]
        return above[:1] + above[1:][-MAX_MESSAGES_ABOVE:]

    def _stored_thread(self, scope: str, key: str) -> list[Message]:
        with self._database.read() as connection:
            ticket_id = messages.ticket_of(connection, [scope], [key])
            return messages.thread(connection, ticket_id) if ticket_id else []

    def _awaits_log(self, thread: Sequence[Message], question: Question) -> bool:
        """Whether a log from this person answers the bot, rather than being meant for other people."""
        replies = [each for each in thread if each.role in ("bot", "staff")]
        if not replies or replies[-1].role == "staff":
            return False
        if question.is_direct:
            return True
        askers = [each for each in thread if each.role == "asker"]
        if not any(question.user in (each.author, *_place(each).authors) for each in askers):
            return False
        last = replies[-1]
        with self._database.read() as connection:
            cast = votes.of_ticket(connection, last.ticket_id)
        turned_down = any(not vote.helpful and vote.created_at > last.created_at for vote in cast)
        return turned_down or not last.diagnosis or last.diagnosis.verdict != "answer"

    def _waiting_keys(self, scope: str, question: Question) -> list[str]:
        """A private question has no thread to post the log in, so a log that soon follows it is taken for the one."""
        now = time.time()
        waiting = tickets.Filter(states=["waiting"], channel=NAME, created_after=now - _DAY)
        with self._database.read() as connection:
            for ticket in tickets.find(connection, waiting, limit=200):
                if ticket.scope == scope and ticket.updated_at > now - _CONTINUES_WITHIN_SECONDS:
                    thread = messages.thread(connection, ticket.id)
                    joins = thread[-1].role == "bot" and self._is_first_after(thread[-1], question)
                    return [_place(thread[0]).thread_key] if joins else []
        return []

    def _is_first_after(self, reply: Message, question: Question) -> bool:
        """A batch is read before any of it is filed. Two logs that joined one ticket would get one answer."""
        if self._continued.get(reply.scope, (0, ""))[0] != reply.id:
            self._continued[reply.scope] = (reply.id, question.key)
        return self._continued[reply.scope][1] == question.key


def _private_place(question: Question) -> Place:
    return Place(
        channel=question.channel,
        user=question.user,
        response_url=question.response_url,
        private=True,
        thread_key=question.key,
    )


def _place(message: Message) -> Place:
    """A ticket that staff have merged may also hold mail, whose routes are of another shape."""
    return Place.of(message.route) if message.scope.startswith(f"{NAME}:") else Place(channel="")
