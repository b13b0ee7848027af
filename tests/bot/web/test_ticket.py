import io

from bot.store import outbox
from tests import samples
from tests.mails import ANSWERABLE, HELD_LOG, LIST, ON_LIST, TOKEN, VAGUE, follow_up, mail
from tests.visitor import Visitor

MARKUP = '<script>alert(1)</script></textarea><img src="x">'


def reply_form(response):
    form = response.page.select_one(".composer")
    return {"action": "send", "version": form.select_one("[name=version]")["value"], "text": form.textarea.string}


def test_a_log_sent_later_is_folded_to_its_evidence(client, desk):
    question = mail(VAGUE, **ON_LIST)
    answer = follow_up(question, "Here it is.", **ON_LIST)
    answer.add_attachment(samples.event_log(20_000) + HELD_LOG, filename="job.log")
    desk.receive(question, answer)
    response = client.get("/tickets/1")
    page = response.page
    marked = page.select_one(page.select_one("#diagnosis .cited")["href"])
    assert "cgroup memory limit" in marked.mark.text
    assert not marked.find_parent("details")
    assert len(page.select("details .line")) > 10 * len(page.select(".run > .line"))
    assert "held" in page.select_one("#timeline").text
    assert "Replies here wait for approval" in response.words
    assert "to everyone on users@lists.example.org" in response.words
    plain = client.http.get(page.find("a", string="Plain text")["href"])
    assert plain.mimetype == "text/plain"
    assert "Code 34 Subcode 0" in plain.text


def test_the_second_sender_is_refused_and_keeps_their_text(client, desk):
    desk.receive(mail())
    femi = Visitor(client.app).signed_in("femi")
    seen = reply_form(femi.get("/tickets/1"))
    client.post("/tickets/1", **reply_form(client.get("/tickets/1")))
    refused = femi.post("/tickets/1", **seen | {"text": "My own words"})
    assert refused.status_code == 409
    assert "dana replied" in refused.words
    assert reply_form(refused)["text"].strip() == "My own words"
    assert [entry.staff for entry in desk.outbox()] == ["dana"]
    assert desk.ticket().sent_unchanged


def test_notes_assignment_merging_and_closing_make_a_history(client, desk):
    desk.receive(mail(), mail(VAGUE, From="bob@example.org"))
    client.post("/tickets/1", action="assign", assignee="dana")
    client.post("/tickets/1", action="note", note="Seen before")
    assert "no ticket 9" in client.post("/tickets/2", action="merge", into="9").words
    assert "from another thread" in client.post("/tickets/2", action="merge", into=" #1").words
    client.post("/tickets/1", action="resolve")
    response = client.post("/tickets/1", action="reopen")
    story = " ".join(response.page.select_one("#history").text.split())
    for step in ("assigned it to dana", "added a note", "merged in #2", "resolved it", "reopened it"):
        assert f"dana {step}" in story
    assert response.page.select_one(".note .typed").text == "Seen before"
    assert "goes on in ticket 1" in client.get("/tickets/2").words
    assert client.get("/tickets/3").status_code == client.get(f"/tickets/{10**30}").status_code == 404


def test_a_failed_delivery_shows_and_can_be_tried_again(client, desk, database):
    desk.receive(mail())
    assert "until relay.host is set" in client.post("/tickets/1", **reply_form(client.get("/tickets/1"))).words
    with database.write() as connection:
        outbox.mark_failed(connection, 1, "550 no such user")
    assert "550 no such user" in client.get("/tickets/1").words
    client.post("/tickets/1", action="retry")
    assert desk.outbox()[0].state == "pending"


def test_posted_markup_stays_text_on_every_page(client, desk):
    for _ in range(2):
        message = mail(f"{MARKUP}\n{ANSWERABLE.replace('Consider', MARKUP)}", Subject=MARKUP)
        message.add_attachment(MARKUP, filename="<img src=x>.log")
        desk.receive(message)
    client.post("/tickets/1", action="note", note=MARKUP)
    pages = [client.get(path) for path in ("/", "/tickets/1", "/incidents")]
    pages += [client.post("/diagnose", text=MARKUP), client.post("/tickets", action="together", ticket="1:1")]
    for response in pages:
        assert MARKUP in response.words
        assert not response.page.select("main script, main img")


def test_a_thread_that_crashes_the_parsers_can_still_be_read(client, desk, engine, monkeypatch):
    desk.receive(mail())
    monkeypatch.setattr(engine, "study", lambda post: 1 / 0)
    assert "My job went on hold" in client.get("/tickets/1").page.select_one(".message").text


def test_the_paste_box_diagnoses_text_and_files_and_keeps_nothing(client, desk):
    typed = client.post("/diagnose", text=f"{ANSWERABLE}\nMy token is {TOKEN}".replace("\n", "\r\n"))
    assert TOKEN not in typed.text
    saved_mail = client.post("/diagnose", files=(io.BytesIO(bytes(mail())), "post.eml"))
    both = client.post("/diagnose", text=VAGUE, files=(io.BytesIO(HELD_LOG.encode("utf-16")), "job.log"))
    for response in (typed, saved_mail, both):
        assert response.page.select_one(".stands a")["href"] == "/causes/limits/memory-exceeded"
        assert "cgroup" in response.page.mark.text
    assert "no text and no file" in client.post("/diagnose", text=" ").words
    assert "up to 25 MB" in client.post("/diagnose", files=(io.BytesIO(bytes(26 * 2**20)), "big.log")).words
    assert desk.tickets() == []


def test_the_catalogue_is_searchable_and_every_cause_has_its_page(client, engine):
    found = client.get("/causes", q="Memory EXCEEDED").page.select_one(".entries a")
    assert found["href"] == "/causes/limits/memory-exceeded"
    assert "request_memory" in client.get("/causes", q="request_memory").page.pre.text
    assert "No cause matches" in client.get("/causes", q="zzzzz").words
    links = [link["href"] for link in client.get("/causes").page.select(".entries a")]
    assert len(links) == len(engine.catalogue.causes)
    assert {client.http.get(link).status_code for link in links} == {200}
    assert client.get("/causes/no/such").status_code == 404


def test_the_reply_box_names_the_askers_of_merged_threads_whom_it_does_not_reach(client, desk):
    desk.receive(mail(**ON_LIST), mail(From="bob@example.org"))
    assert "does not reach" not in client.get("/tickets/1").words
    assert "not reach the merged thread of bob@example.org" in client.post("/tickets/2", action="merge", into=1).words


def test_a_reply_that_never_left_is_marked(client, make_desk):
    desk = make_desk(mail={"lists": [{"address": LIST, "mode": "auto"}]})
    question = mail(**ON_LIST)
    desk.receive(question)
    assert not client.get("/tickets/1").page.select(".message.bot .badge")
    desk.receive(follow_up(question, "Ask for more memory.", From="bob@example.org", **ON_LIST))
    assert client.get("/tickets/1").page.select_one(".message.bot .badge").text == "withdrawn"
