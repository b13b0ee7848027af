import pytest

from bot.learning import importing, threads
from bot.learning.messages import Origin
from tests.archives import exchange, letter, quoting, slack_export
from tests.lessons import KESTREL, VAULT, VAULT_REWORDED
from tests.mails import ANSWERABLE, HELD_LOG, TOKEN, VAGUE

LIST = exchange(
    1, "[users] Vault locks", VAULT, "Set periodic_release.", Archived_At="<https://example.org/1>"
) + exchange(3, "Kestrel", KESTREL, "Set accounting_group.")


@pytest.fixture
def database_url(either_database_url):
    return either_database_url


def test_a_public_thread_is_linked_with_its_knobs_even_when_no_cause_is_known(school):
    school.learn(LIST, public=True)
    diagnosis = school.diagnose(VAULT_REWORDED)
    assert [(each.title, each.url, each.knobs) for each in diagnosis.similar] == [
        ("Vault locks", "https://example.org/1", ("periodic_release",))
    ]
    assert school.diagnose(ANSWERABLE).similar == school.diagnose(VAGUE).similar == ()


def test_an_interrupted_import_is_finished_by_the_next(school, monkeypatch):
    def stop_after_one(function):
        calls = []

        def stopping(*arguments, **options):
            if calls:
                raise KeyboardInterrupt
            calls.append(1)
            return function(*arguments, **options)

        return stopping

    for module, store, name in ((importing, importing.archive, "add"), (threads, threads.learned, "save")):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(module, "_BATCH", 1)
            patch.setattr(store, name, stop_after_one(getattr(store, name)))
            school.learn(LIST)
    tally = school.learn(LIST)
    assert (tally.new, tally.known) == (0, 4)
    assert [each.title for each in school.threads()] == ["Vault locks", "Kestrel"]


def test_an_answer_in_a_later_file_joins_its_question(school):
    school.learn(letter(1, VAULT), public=True)
    assert not school.threads()[0].linkable
    school.learn(letter(2, "Set periodic_release.", sender="bob@example.org", parent=1), public=True)
    [thread] = school.threads()
    assert thread.linkable


def test_damaged_and_automatic_mail_is_counted_and_secrets_are_masked(school):
    nested = 'Content-Type: multipart/mixed; boundary="b{0}"\n\n--b{0}\n'
    deep = "From x Mon Mar  4 10:00:00 2024\nFrom: a@example.org\n" + "".join(map(nested.format, range(30))) + "\n\n"
    away = letter(2, "I am away.", parent=1, Auto_Submitted="auto-replied")
    old = letter(3, VAGUE, subject="Old", Precedence="bulk", List_Id="<users.example.org>")
    tally = school.learn(letter(1, f"{VAULT} {TOKEN}") + deep + away + old)
    assert (tally.new, tally.automatic) == (2, 1)
    assert list(tally.damaged.items()) == [("its MIME parts are nested more than 20 deep", 1)]
    assert school.threads()[0].question == f"{VAULT} [masked]"


def test_a_lone_reply_gives_the_quoted_question_and_its_knob(school, tmp_path):
    copied = '["Bob" <bob@xxxxxxxxxxx>]\n\nTry\n\n  #JOB_START_DELAY = 2\n\n'
    (tmp_path / "reply.txt").write_text(f"Re: [users] Too quick\n\n{copied}{quoting(KESTREL)}")
    school.learn(tmp_path / "reply.txt")
    [thread] = school.threads()
    assert (thread.title, thread.question, thread.knobs) == ("Too quick", KESTREL, '["JOB_START_DELAY"]')


def test_slack_threads_are_linked_only_from_open_channels(school, tmp_path):
    def talk(question):
        return [
            {"ts": "1700000000.000100", "user": "U1", "text": f"{question}\n```&lt;192.0.2.1:9618&gt;```"},
            {"ts": "1700000009.000100", "thread_ts": "1700000000.000100", "user": "U2", "text": "`request_disk`"},
        ]

    export = slack_export(tmp_path / "export.zip", {"help": talk(VAULT)}, {"staff": talk(KESTREL)})
    school.learn(export, public=True, links="https://example.org/archives/{channel}/p{ts}")
    [link] = school.diagnose(VAULT_REWORDED).similar
    assert (link.url, link.knobs) == ("https://example.org/archives/CHELP/p1700000000000100", ("request_disk",))
    assert "<192.0.2.1:9618>" in school.threads()[0].question
    assert school.diagnose(KESTREL).similar == ()


@pytest.mark.parametrize("database_url", [None])
@pytest.mark.parametrize(
    ("question", "answer", "cause"),
    [
        (ANSWERABLE, "Raise request_memory.", "limits/memory-exceeded"),
        (ANSWERABLE, "That is a red herring. Set NETWORK_INTERFACE.", ""),
        (VAGUE, "Look at the logs.", ""),
        (
            "Our condor runs on the big sample stop halfway.",
            f"Your job's log has this, so raise request_memory.\n\n{HELD_LOG}",
            "limits/memory-exceeded",
        ),
    ],
    ids=["signature and answer agree", "they disagree", "neither tells", "only the answer tells"],
)
def test_labels(school, question, answer, cause):
    school.learn(exchange(1, "Help", question, answer))
    assert school.threads()[0].cause == cause


@pytest.mark.parametrize("pattern", ["https://example.org/", "https://example.org/{number}", "javascript:{id}"])
def test_a_wrong_link_pattern_is_refused(pattern):
    with pytest.raises(ValueError, match="hash"):
        Origin(links=pattern)
