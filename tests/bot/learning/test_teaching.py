from dataclasses import replace

import pytest

from bot.actions import ActionError
from bot.engines import EngineHolder
from bot.learning import teaching
from bot.learning.background import Learner
from bot.learning.following import refresh
from bot.learning.teaching import Lesson
from bot.store import learned, models
from knowledge.threads import bundled_threads
from tests.desk import Queue
from tests.lessons import KESTREL, VAULT, VAULT_LESSON, VAULT_LINE, VAULT_REWORDED
from tests.mails import ANSWERABLE, HELD_LOG, VAGUE, mail, send
from tests.programs import wait_for

VAULT_ID = "site/the-biovault-mount-needs-a-fresh-keycard-session"
WITH_LINE = f"My condor job fails, and its error file says:\n\n{VAULT_LINE}"
BOBS = WITH_LINE.replace("alice", "bob").replace("0412", "77/b")
FORM = {"title": VAULT_LESSON.title, "answer": VAULT_LESSON.answer}


def teach(desk, lesson, ticket):
    cause = teaching.new_cause(desk.engines.current, lesson, ticket)
    teaching.teach(desk.settings, desk.database, desk.engines, cause, ticket, staff="dana")
    return cause


def answer(diagnosis):
    return diagnosis.causes[0].id if diagnosis.verdict == "answer" else diagnosis.verdict


class TestOnBothDatabases:
    @pytest.fixture
    def database_url(self, either_database_url):
        return either_database_url

    def test_taught_once_it_answers_a_post_in_other_words_in_every_process(self, desk, school):
        assert answer(school.diagnose(VAULT_REWORDED)) == "ask"
        ticket = desk.receive(mail(f"{VAULT} It is for project zanzibar."))
        teach(desk, VAULT_LESSON, ticket)
        assert "vault-unlock" in desk.ticket(ticket.id).draft

        elsewhere = EngineHolder(desk.settings.site)
        refresh(desk.settings, desk.database, elsewhere)
        desk.engines.swap(elsewhere.current)
        later = desk.receive(mail(VAULT_REWORDED, From="bob@example.org"))
        assert later.cause == VAULT_ID
        assert later.confidence < 0.9, "one thread is too little to answer by itself"
        assert "zanzibar" not in f"{later.draft} {later.diagnosis} {elsewhere.current.catalogue.causes[VAULT_ID]}"


def test_a_lesson_leaves_other_posts_alone(desk, school, engine):
    teach(desk, VAULT_LESSON, desk.receive(mail(VAULT)))
    posts = [KESTREL, VAGUE, f"{VAULT}\n\n{HELD_LOG}", *(thread.text for thread in bundled_threads()[::25])]
    assert VAULT_ID not in {answer(school.diagnose(post)) for post in posts}


def test_a_lesson_overrules_the_cause_that_the_bot_gave(desk, school):
    ticket = desk.receive(mail(ANSWERABLE))
    lesson = Lesson(title="Our slots are small", answer="Ask for a big one.", phrase="gone over cgroup memory limit")
    cause = teach(desk, lesson, ticket)
    assert answer(school.diagnose(ANSWERABLE)) == cause.id


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        (VAULT_LINE, "ERROR: BioVault seal engaged for user ... on ... keycard session lapsed"),
        (
            "03/09/24 08:15:02 Alice's share on fs1.example.org ($HOME) is 'secret' full",
            "share on ... ($HOME) is ... full",
        ),
    ],
)
def test_the_telling_words_leave_out_what_is_the_askers(desk, line, phrase):
    ticket = desk.receive(mail(line))
    assert teaching.telling_phrase(line, ticket) == phrase
    cause = teaching.new_cause(desk.engines.current, replace(VAULT_LESSON, phrase=phrase), ticket)
    assert teaching.matching_tickets(desk.database, desk.engines.current, cause, ticket) == [ticket]


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"title": " "}, "title: is empty"),
        ({"answer": "word " * 101}, "answer: has 101 words"),
        ({"phrase": "error ..."}, "at least 10 letters"),
        ({"knobs": ["NO_SUCH_KNOB"]}, "knobs: NO_SUCH_KNOB"),
        ({"links": ["Click javascript:alert(1)"]}, "links:"),
    ],
)
def test_a_faulty_lesson_is_refused_by_field(engine, changes, problem):
    with pytest.raises(ActionError, match=problem):
        teaching.new_cause(engine, replace(VAULT_LESSON, **changes), None)


def test_staff_go_from_a_frequent_error_to_a_cause_and_take_it_back(desk, client, school):
    desk.receive(mail(BOBS), mail(WITH_LINE), mail("My condor job says\n\nERROR: <b>wombat</b> got lost"), mail())
    errors = client.get("/learning").page.select("#unexplained .card")
    assert [each.select_one(".size b").text for each in errors] == ["2", "1"]
    assert "<b>wombat</b>" in errors[1].text

    address = errors[0].select_one("a.button")["href"]
    phrase = client.get(address).page.select_one("[name=phrase]")["value"]
    assert phrase.startswith("ERROR: BioVault seal engaged for user ... on")
    assert client.post(address, pick="0", **FORM).page.select_one("[name=phrase]")["value"] == phrase
    assert "does not have them" in client.post(address, phrase="some other message", save="", **FORM).words
    preview = client.post(address, phrase=phrase, preview="", **FORM)
    assert [link["href"] for link in preview.page.select("#matching a")] == ["/tickets/2", "/tickets/1"]
    assert answer(school.diagnose(BOBS)) == "ask"

    assert "vault-unlock" in client.post(address, phrase=phrase, save="", **FORM).words
    assert answer(school.diagnose(BOBS)) == VAULT_ID
    assert "already" in client.post(address, phrase=phrase, save="", **FORM).words

    address = client.get("/learning").page.select_one("#causes a")["href"]
    assert client.get(address).page.select_one("[name=phrase]")["value"] == phrase
    client.post(address, phrase=phrase, save="", **FORM | {"answer": "Swipe your card."})
    assert school.diagnose(BOBS).causes[0].explanation == "Swipe your card."
    client.post(address, remove="")
    assert answer(school.diagnose(BOBS)) == "ask"
    assert client.get(address).status_code == 404


def test_a_broken_site_file_leaves_the_running_engine_in_use(desk, engine, caplog):
    (path := desk.settings.site / "causes/site/broken.toml").parent.mkdir(parents=True)
    path.write_text('title = "No explanation"')
    Learner(desk.settings, desk.database, desk.engines).step()
    assert desk.engines.current is engine
    assert "broken.toml" in caplog.text
    assert "explanation" in caplog.text


def test_the_service_learns_from_staff_and_retrains_in_the_background(start_service, engine):
    service = start_service(learning={"refresh_seconds": 0.2, "retrain_minutes": 0.01})
    queue = Queue(service.database)
    send(service.ports["smtp"], mail(VAULT))
    [ticket] = queue.wait_for_tickets()
    cause = teaching.new_cause(engine, VAULT_LESSON, ticket)
    teaching.teach(service.settings, service.database, service.engines, cause, ticket, staff="dana")
    wait_for(lambda: VAULT_ID in service.engines.current.model.labels, "the new model", timeout=400)
    assert queue.read(models.active).report.startswith("Learned from")
    assert queue.read(learned.totals)["by_staff"] == 1
    send(service.ports["smtp"], mail(VAULT_REWORDED, From="bob@example.org"))
    assert queue.wait_for_tickets(2)[1].cause == VAULT_ID
