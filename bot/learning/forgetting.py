"""Removes a person's messages, and what others quote of them, from all that the bot keeps."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from bot.engines import EngineHolder
from bot.learning.model_files import remove_copies
from bot.learning.threads import clear_traces, key_of, withdraw_links
from bot.settings import Settings
from bot.store import archive, learned, models, people, search
from bot.store.database import Database
from knowledge.archives.quoting import split_reply
from knowledge.archives.threads import Message, group_threads
from knowledge.posts.post import Post

_TELLING_WORDS = 4


@dataclass(frozen=True, slots=True)
class Forgotten:
    ticket_messages: int
    tickets: int
    archived_messages: int
    is_off_disk: bool


def forget(settings: Settings, database: Database, identities: Collection[str]) -> Forgotten:
    """`identities` are one person's addresses and chat IDs. The learned models go too, since they hold their words."""
    with database.write() as connection:
        wanted = {each.lower() for each in identities}
        senders = archive.senders(connection)
        named = [each for each in senders if each.author in wanted or each.account.lower() in wanted]
        # A Slack export tells which ID an address has.
        wanted |= {identity.lower() for each in named for identity in (each.author, each.account) if identity}
        archive.add_forgotten(connection, wanted)
        from_archive, quoting = _remove_from_archive(connection, senders, wanted, {each.author_name for each in named})
        from_tickets, tickets = people.remove_from_tickets(connection, wanted, _scrubber_of_posts)
        if from_archive or quoting or from_tickets or tickets:
            withdraw_links(connection, EngineHolder(settings.site).templates)
            search.compact(connection)
            models.discard_all(connection)
        in_use = models.active(connection)
    remove_copies(settings.data_dir, but=in_use)
    return Forgotten(from_tickets, tickets, from_archive, database.rewrite())


def _remove_from_archive(
    connection: Connection, senders: Sequence[Message], identities: set[str], names: set[str]
) -> tuple[int, int]:
    """Returns the number of their messages, and of others' that quote them by name."""
    names = {name.lower() for name in names if " " in name}
    blanked = {f"{each.partition('@')[0]}@{'x' * len(each.partition('@')[2])}" for each in identities if "@" in each}

    def is_theirs(message: Message) -> bool:
        # Lists and archives hide some addresses.
        hidden = message.author in blanked or (not message.person.count("@") and message.author_name.lower() in names)
        return message.author in identities or message.account.lower() in identities or (hidden and not message.account)

    mentions = {*identities, *names, *blanked, *(each.replace("@", " at ") for each in identities)}
    own = {each.key for each in senders if is_theirs(each)}
    quoting = {each.key for each in senders if any(mention in each.attribution.lower() for mention in mentions)}
    headings = archive.headings(connection)
    touched: set[str] = set()
    for thread in group_threads(headings, by_visibility=False):
        if any(each.key in own or each.key in quoting for each in thread):
            keys = [each.key for each in thread]
            touched.update(keys)
            found = archive.get_many(connection, keys).values()
            scrub = _scrubber(each.text for each in found if each.key in own)
            for message in found:
                archive.unquote(connection, message.key, scrub(message.text))
            # A reply that quotes a question which is not there stands for that question.
            asked = thread[0].is_reply and keys[0] in quoting
            archive.erase(connection, [key for key in keys if key in own or asked])
            left = archive.get_many(connection, keys)
            clear_traces(connection, [left[key] for key in keys])
    stale = [key_of(thread) for thread in group_threads(headings) if any(each.key in touched for each in thread)]
    learned.remove(connection, stale)
    return len(own), len(quoting)


def _scrubber_of_posts(posts: Sequence[Post]) -> Callable[[str], str]:
    scrub = _scrubber(part.text if part.name else split_reply(part.text).own for post in posts for part in post.parts)

    def unquoted(text: str) -> str:
        reply = split_reply(text)
        return scrub(reply.own if reply.attribution else text)

    return unquoted


def _scrubber(texts: Iterable[str]) -> Callable[[str], str]:
    """Drops the lines that are found in these texts, however they were wrapped or quoted."""
    theirs = " " + " ".join(word for text in texts for word in _words(text)) + " "

    def is_theirs(line: str) -> bool:
        words = _words(line)
        enough = len(words) >= _TELLING_WORDS or (words and line.lstrip().startswith(">"))
        return bool(enough) and f" {' '.join(words)} " in theirs

    return lambda text: "\n".join(line for line in text.split("\n") if not is_theirs(line))


def _words(text: str) -> list[str]:
    return text.replace(">", " ").split()
