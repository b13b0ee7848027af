import csv
import io
import time

import pytest

from bot.store import tickets
from tests.mails import OFF_TOPIC, VAGUE, mail


@pytest.fixture
def database_url(either_database_url):
    return either_database_url


def listed(response):
    return [int(box["value"].split(":")[0]) for box in response.page.select("[name=ticket]")]


def ticked(response):
    return [box["value"] for box in response.page.select("[name=ticket]")]


def test_filters_and_search(client, desk, database):
    held = desk.receive(mail())
    desk.receive(mail(VAGUE), mail(OFF_TOPIC))
    with database.write() as connection:
        tickets.update(connection, 1, assignee="femi", created_at=time.time() - 2 * 86400)
    assert listed(client.get("/")) == [1, 2, 3]
    for query, expected in [
        ({"state": "ignored"}, [3]),
        ({"cause": held.cause}, [1]),
        ({"cause": "-", "state": "open"}, [2]),
        ({"assignee": "femi"}, [1]),
        ({"assignee": "-"}, [2, 3]),
        ({"channel": "slack"}, []),
        ({"age": "over-day"}, [1]),
        ({"age": "under-hour"}, [2, 3]),
        ({"q": "CGROUP node7"}, [1]),
        ({"q": "\"'*( \0", "cause": "\0"}, []),
        ({"page": "9" * 30, "q": "", "state": ""}, [1, 2, 3]),
    ]:
        response = client.get("/", **query)
        assert (response.status_code, listed(response)) == (200, expected), query
    assert client.get("/", q="#2").request.path == "/tickets/2"
    assert client.get("/", age="soon").status_code == client.get("/", state="odd").status_code == 400


def test_paging_keeps_the_filters(client, database):
    with database.write() as connection:
        for number in range(120):
            tickets.create(connection, created_at=number, state="open", channel="slack" if number % 2 else "mail")
    first = client.get("/", channel="slack")
    second = client.get(first.page.select_one("[rel=next]")["href"])
    assert "1–50 of 60" in first.words
    assert listed(first) + listed(second) == list(range(120, 0, -2))
    assert not second.page.select("[rel=next]")
    assert "ends before this page" in client.get("/", page=4).words


def test_bulk_actions_do_what_they_can_and_say_what_they_could_not(client, desk):
    desk.receive(mail(), mail(), mail(OFF_TOPIC))
    boxes = ticked(client.get("/"))
    words = client.post("/tickets", action="send", ticket=boxes).words
    assert "Answered 2 tickets" in words
    assert "Ticket 3 has no draft" in words
    assert "3 left unchanged" in client.post("/tickets", action="send", ticket=boxes).words
    assert [len(desk.outbox(each)) for each in (1, 2, 3)] == [1, 1, 0]
    for action, state in [("resolve", "resolved"), ("reopen", "open"), ("dismiss", "ignored")]:
        client.post("/tickets", action=action, ticket=boxes)
        assert {each.state for each in desk.tickets()} == {state}
    client.post("/tickets", action="assign", assignee="dana", ticket=boxes)
    assert "Choose a member" in client.post("/tickets", action="assign", assignee="ghost", ticket=boxes).words
    assert {each.assignee for each in desk.tickets()} == {"dana"}
    assert client.post("/tickets", action="resolve", ticket="x").status_code == 400


def test_the_export_follows_the_filters_and_holds_no_formula(client, desk):
    desk.receive(mail(Subject="=1+1"), mail(VAGUE))
    link = client.get("/", q="cgroup").page.find("a", string="Export as CSV")["href"]
    rows = csv.DictReader(io.StringIO(client.http.get(link).data.decode("utf-8-sig")))
    assert [(row["id"], row["subject"]) for row in rows] == [("1", "'=1+1")]


def test_an_incident_is_answered_together_and_nobody_sees_anothers_log(client, desk):
    for number in (1, 2, 3):
        body = mail().get_content().replace("2051", f"205{number}")
        desk.receive(mail(body, From=f"user{number}@example.org"))
    desk.receive(mail(VAGUE))
    client.post("/tickets/3", action="dismiss")
    assert "2 tickets alike" in client.get("/").words
    page = client.get(client.get("/incidents").page.find("a", string="Answer together")["href"])
    assert listed(page) == [1, 2]
    form = {"ticket": ticked(page), "text": "The node is mended.", "with_drafts": "on"}
    assert "Answered 2 tickets" in client.post("/incidents/answer", **form).words
    for number in (1, 2):
        (entry,) = desk.outbox(number)
        assert entry.text.startswith("The node is mended.\n\n")
        assert f"205{number}" in entry.text
        assert f"205{3 - number}" not in entry.text
    again = client.post("/incidents/answer", **form)
    assert (again.status_code, again.page.textarea.string) == (409, "The node is mended.")
    assert "All answered" in client.get("/incidents").words


def test_the_dashboard_shows_the_work(client, desk):
    assert "No tickets in this period" in client.get("/dashboard").words
    desk.receive(mail(), mail(), mail(OFF_TOPIC))
    client.post("/tickets/2", action="cause", cause="transfer/output-missing")
    client.post("/tickets", action="send", ticket=ticked(client.get("/", state="open")))
    for days in (7, 30, 91, 364):
        response = client.get("/dashboard", days=days)
        for figure in ("Tickets 2 ", "median of 2 answered", "50% 1 of 2 drafts", "50% 1 of 2 judged"):
            assert figure in response.words
        (column,) = response.page.select("svg[aria-label=Volume] .series-1")
        assert column["height"] == "100.0%"
        assert "without creating an output file" in response.page.select_one("#corrections").text


def test_unrelated_holds_make_no_incident(client, desk):
    def held(reason):
        return mail(f"What is this?\n\n012 (71.000.000) 2024-03-09 08:15:02 Job was held.\n\tERROR: {reason}\n...\n")

    desk.receive(held("the frobnicator is sulking"), held("zebra quorum failed"))
    assert "No incidents" in client.get("/incidents").words
    desk.receive(held("zebra quorum failed"))
    assert listed(client.get(client.get("/incidents").page.find("a", string="Answer together")["href"])) == [2, 3]


def test_tabs_count_the_unfinished_and_a_long_list_is_not_counted_to_its_end(client, database, monkeypatch):
    assert "No tickets yet" in client.get("/").words
    monkeypatch.setattr("bot.web.pages.inbox._COUNTED_PAGES", 2)
    with database.write() as connection:
        for number in range(120):
            tickets.create(connection, created_at=number, state="open" if number < 3 else "resolved")
    first = client.get("/")
    assert [count.text for count in first.page.select(".tabs .count")] == ["3"]
    assert "1–50 of 100+" in first.words
    assert "51–100 of 120" in client.get("/", page=2).words
