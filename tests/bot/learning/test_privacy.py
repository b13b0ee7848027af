"""Nothing of a private thread reaches another asker, and `forget` leaves nothing."""

import pytest
import sqlalchemy

from bot import actions
from bot.learning.forgetting import forget
from bot.store import votes
from tests.archives import exchange, letter, quoting
from tests.lessons import KESTREL, VAULT, VAULT_REWORDED
from tests.mails import ALICE, ANSWERABLE, LIST, ON_LIST, follow_up, mail

SECRET = "zanzibar"
SUBJECT = f"Project {SECRET}"
BOB, CAROL = "bob@example.org", "carol@example.org"
PUBLIC_LIST = {"lists": [{"address": LIST, "public": True}]}


@pytest.fixture
def database_url(either_database_url):
    return either_database_url


@pytest.fixture
def desk(make_desk):
    return make_desk(mail=PUBLIC_LIST)


def shown_to_carol(desk):
    ticket = desk.receive(mail(VAULT_REWORDED, From=CAROL), sender=CAROL)
    return f"{ticket.draft} {ticket.diagnosis}"


def leaks(text):
    return [word for word in (SECRET, "periodic_release") if word in text]


def private_thread(**headers):
    link = f"<https://example.org/{SECRET}>"
    return exchange(1, SUBJECT, f"{VAULT} {SECRET}", "Set periodic_release.", Archived_At=link, **headers)


def test_an_imported_thread_is_shown_only_while_it_is_public(school, desk):
    school.learn(private_thread())
    assert not leaks(shown_to_carol(desk))
    school.learn(private_thread(), public=True)
    assert leaks(shown_to_carol(desk)) == [SECRET, "periodic_release"]
    school.learn(private_thread(), public=False)
    assert not leaks(shown_to_carol(desk))
    assert not leaks(str(desk.tickets())), "the waiting draft has lost its link"


@pytest.mark.parametrize("header", ["X_No_Archive", "Received"])
def test_a_letter_among_public_posts_stays_private(school, desk, header):
    school.learn(
        letter(1, VAULT, subject=SUBJECT, **{header: "yes"}) + letter(2, "Yes.", subject="x", sender=BOB, parent=1),
        public=True,
    )
    assert not leaks(shown_to_carol(desk))


def test_a_private_answer_does_not_join_a_public_thread(school, desk):
    school.learn(exchange(1, "Vault", VAULT, "Ask the admins."), public=True)
    school.learn(letter(5, f"Set periodic_release.\n{quoting(VAULT)}", subject=SUBJECT, sender=BOB, parent=1))
    shown = shown_to_carol(desk)
    assert "Vault" in shown
    assert not leaks(shown)


@pytest.mark.parametrize(("headers", "is_shown"), [({}, False), (ON_LIST, True)], ids=["direct", "public list"])
def test_a_ticket_is_linked_only_from_a_public_list(school, desk, headers, is_shown):
    ticket = desk.receive(question := mail(VAULT, Subject=SUBJECT, **headers))
    actions.send_draft(desk.database, ticket.id, staff="dana", version=ticket.version, text="Set periodic_release.")
    school.catch_up()
    assert bool(leaks(shown_to_carol(desk))) == is_shown
    desk.receive(follow_up(question, VAULT, **headers))
    assert desk.ticket(ticket.id).diagnosis.similar == (), "a ticket is not like itself"


def test_a_private_ticket_merged_into_a_public_one_is_not_linked(school, desk):
    private = desk.receive(mail(VAULT, Subject=SUBJECT))
    actions.send_draft(desk.database, private.id, staff="dana", version=private.version, text="Set periodic_release.")
    public = desk.receive(mail(VAULT, From=BOB, **ON_LIST))
    actions.merge(desk.database, private.id, into=public.id, staff="dana")
    school.catch_up()
    assert not leaks(shown_to_carol(desk))


def stored(desk):
    """Every row of every table and, on SQLite, every byte of its files."""
    with desk.database.read() as connection:
        names = sqlalchemy.inspect(connection).get_table_names()
        rows = [connection.exec_driver_sql(f'SELECT * FROM "{name}"').all() for name in names]
    files = [path.read_bytes() for path in desk.settings.data_dir.glob("condorbot.db*")]
    return " ".join(
        [*(str(tuple(row)) for table in rows for row in table), *(each.decode("latin-1") for each in files)]
    )


def test_forget_leaves_nothing_of_a_person_and_keeps_the_others(school, desk):
    words = f"Our {SECRET} pipeline has exactly this trouble too"
    archive = (
        private_thread()
        + exchange(3, "Kestrel", KESTREL, "Set accounting_group.", asker=CAROL)
        + letter(5, words, subject="Kestrel", parent=3)
        + letter(6, f"Ask for a grant.\n{words}\n\n{quoting(words)}", subject="Kestrel", sender=BOB, parent=5)
        + letter(9, f"Reboot.\n\n{quoting(words)}", subject=SUBJECT, sender=BOB, parent=8)
    )
    school.learn(archive, public=True)
    own = desk.receive(mail(f"{ANSWERABLE}\n{words}".replace("node7", SECRET), Subject=SUBJECT))
    actions.send_draft(desk.database, own.id, staff="dana", version=own.version)
    shared = desk.receive(question := mail(KESTREL, From=CAROL, **ON_LIST))
    desk.receive(follow_up(question, words, **ON_LIST))
    desk.receive(follow_up(question, f"Good to know.\n\n{quoting(words)}", From=BOB, **ON_LIST))
    merged = desk.receive(mail(f"{ANSWERABLE}\n{words}", Subject=SUBJECT))
    actions.merge(desk.database, desk.receive(mail(ANSWERABLE, From=BOB)).id, into=merged.id, staff="dana")
    with desk.database.write() as connection:
        votes.record(connection, shared.id, ALICE, "a/b", helpful=True)
    school.catch_up()
    assert leaks(shown_to_carol(desk))

    gone = forget(desk.settings, desk.database, ["Alice@Example.org"])
    assert (gone.archived_messages, gone.ticket_messages, gone.tickets) == (2, 3, 1)
    assert SECRET not in stored(desk)
    assert ALICE not in stored(desk)
    assert desk.tickets(words=SECRET) == []
    assert [each.post.body.strip() for each in desk.thread(shared.id)] == [KESTREL, "Good to know."]
    assert desk.ticket(merged.id).asker == BOB

    school.learn(archive + exchange(20, SUBJECT, f"{VAULT} {SECRET}", "Reboot."), public=True)
    assert not any(SECRET in str(tuple(each)) for each in school.threads())
    assert "Kestrel" in [each.title for each in school.threads()]
    assert not leaks(shown_to_carol(desk))
