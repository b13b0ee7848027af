"""Slack as the worker sees it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from bot import lookup
from bot.channels import Incoming, TemporaryError
from bot.engines import EngineHolder
from bot.replies.blocks import Layout
from bot.settings import Settings, VenuePolicy
from bot.slack import NAME, posting
from bot.slack.api import TOKEN_ERRORS, Api, RefusedError
from bot.slack.reading import QuestionReader, calls_on_bot, incoming_of, place_of
from bot.slack.records import Question
from bot.slack.text import message_text
from bot.store.database import Database
from bot.store.records import Arrival, Outgoing, Ticket
from classifiers.engine import Engine
from knowledge.posts.masking import mask_secrets
from knowledge.posts.post import Excerpt, Part, Post

# Outside the listed channels a ticket exists only because someone called on the bot.
_INVITED = VenuePolicy(mode="auto", threshold=0)
_EXPLAIN = re.compile(r"(?i)explain +`?([^\n`?]{1,200})`?\??")
_MAX_WORDS_IN_A_NAME = 2
_READ_AGAIN_SECONDS = 5


class SlackChannel:
    name = NAME

    def __init__(self, settings: Settings, database: Database, engines: EngineHolder) -> None:
        self._api = Api(settings.slack)
        self._database = database
        self._engines = engines
        self._reader = QuestionReader(self._api, database)
        self._poster = posting.Poster(self._api, database, engines)
        self._venues = {venue.id: venue for venue in settings.slack.channels}
        self._longest_pause = settings.worker.retry_seconds

    def read(self, arrival: Arrival, engine: Engine) -> Incoming | None:
        question = Question.decode(arrival.raw)
        with self._waiting_out_trouble(_READ_AGAIN_SECONDS):
            if self._answered_without_ticket(question, engine):
                return None
            return self._reader.read(question, engine, received_at=arrival.received_at)

    def salvage(self, arrival: Arrival) -> Incoming:
        question = Question.decode(arrival.raw)
        if calls_on_bot(question, bot_user=""):
            self._say(question, "note", Layout(self._engines.templates).note("unreadable"))
        post = Post("", (Part("", (Excerpt(1, mask_secrets(message_text(question.message))),)),))
        return incoming_of(question, place_of(question), post, summons=False)

    def policy(self, ticket: Ticket) -> VenuePolicy:
        return self._venues.get(ticket.venue) or _INVITED

    def deliver(self, entry: Outgoing) -> None:
        with self._waiting_out_trouble(2 ** min(entry.failures, 10)):
            self._poster.post(entry)

    @contextmanager
    def _waiting_out_trouble(self, pause: float) -> Iterator[None]:
        """Someone waits in a chat, so the first retries come sooner than for mail."""
        try:
            yield
        except TemporaryError as error:
            error.retry_after = error.retry_after or min(pause, self._longest_pause)
            raise
        except RefusedError as error:
            # The operator can mend these, and the work must still be there then.
            if error.code in (*TOKEN_ERRORS, "missing_scope"):
                raise TemporaryError(str(error)) from None
            raise

    def _answered_without_ticket(self, question: Question, engine: Engine) -> bool:
        """Help and `explain`."""
        bot_user = self._api.identity.user
        if question.via == "shortcut" or question.message.get("files") or not calls_on_bot(question, bot_user):
            return False
        text = message_text(question.message, bot_user=bot_user).strip()
        # In a thread, these mean "help with the above".
        if text.lower() in ("", "help", "explain") and question.ts == question.thread_ts:
            self._say(question, "note", Layout(self._engines.templates).note("help"))
            return True
        if not (match := _EXPLAIN.fullmatch(text)):
            return False
        explanation = lookup.explain(mask_secrets(match[1]), engine.catalogue)
        # "Explain why my job is idle" is a question, as is "explain this" under a log.
        is_name = len(match[1].split()) <= _MAX_WORDS_IN_A_NAME and question.ts == question.thread_ts
        if explanation.found or is_name:
            self._say(question, "text", explanation.text)
        return explanation.found or is_name

    def _say(self, question: Question, kind: posting.Kind, text: str) -> None:
        with self._database.write(serial=False) as connection:
            posting.enqueue(connection, kind, place_of(question), text, key=question.key)
