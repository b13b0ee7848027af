"""The queue in real Chromium, on the running service."""

import pytest
from playwright.sync_api import expect, sync_playwright

from bot.accounts import set_password
from tests.desk import Queue
from tests.mails import ALICE, ANSWERABLE, VAGUE, mail, send
from tests.programs import find_program, require

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    program = require(find_program("chromium"), "Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_queue(browser, service):
    """Mails the posts and signs in. Afterwards, no script may have failed, broken the policy or left the site."""
    address = f"http://127.0.0.1:{service.ports['http']}"
    problems = []

    def open_with(*mails, **options):
        for count, message in enumerate(mails, 1):
            send(service.ports["smtp"], message)
            Queue(service.database).wait_for_tickets(count)
        set_password(service.database, "dana", "correct horse")
        page = browser.new_page(base_url=address, **options)
        page.set_default_timeout(60_000)
        page.on("pageerror", problems.append)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or problems.append(request.url))
        page.goto("/")
        page.get_by_label("Name").fill("dana")
        page.get_by_label("Password").fill("correct horse")
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url("/")
        return page

    yield open_with
    for context in browser.contexts:
        context.close()
    assert problems == []


def press(page, keys):
    """Keys of which the last leads to a new page."""
    with page.expect_navigation():
        for key in keys.split():
            page.keyboard.press(key)


@pytest.mark.parametrize("scripts", [True, False])
def test_staff_correct_the_cause_edit_and_send(open_queue, relay, service, scripts):
    question = mail()
    page = open_queue(question, java_script_enabled=scripts)
    page.get_by_role("link", name="Trouble").click()
    page.wait_for_url("/tickets/1")
    expect(page.locator("mark").first).to_contain_text("cgroup memory limit")
    page.get_by_role("link", name="Pick another cause").click()
    page.get_by_role("searchbox").fill("output missing")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="transfer/output-missing").click()
    expect(page.locator(".stands")).to_contain_text("without creating an output file")
    draft = page.get_by_label("Draft reply")
    draft.fill("Hello Alice,\n\n" + draft.input_value())
    page.get_by_role("button", name="Send reply").click()

    (reply,) = relay.wait_for_mails(to=ALICE)
    assert reply["In-Reply-To"] == question["Message-ID"]
    text = reply.get_body(("plain",)).get_content()
    assert text.startswith("Hello Alice,")
    assert "transfer_output_files" in text
    assert Queue(service.database).ticket().staff_verdict == "corrected"


def test_the_keyboard_does_a_days_work(open_queue, relay, service):
    page = open_queue(mail(VAGUE), mail())
    queue = Queue(service.database)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Next open ticket")
    page.keyboard.press("Escape")
    press(page, "j j k Enter")
    assert page.url.endswith("/tickets/2")
    page.keyboard.press("r")
    page.keyboard.type("Greetings. ")
    press(page, "Escape a")
    assert queue.ticket(2).assignee == "dana"
    press(page, "r Control+Enter")
    assert "Greetings." in relay.wait_for_mails()[0].get_body(("plain",)).get_content()
    expect(page.get_by_label("Reply", exact=True)).to_be_empty()
    press(page, "n")
    assert page.url.endswith("/tickets/1")
    press(page, "u")
    press(page, "j x e")
    assert [ticket.state for ticket in queue.tickets()] == ["resolved", "answered"]
    press(page, "g d")
    assert page.url.endswith("/dashboard")


def test_no_page_is_wider_than_a_phone(open_queue):
    wide = mail(f"{ANSWERABLE}\n{'x' * 500}", Subject="y" * 200, From=f"{'z' * 60}@example.org")
    page = open_queue(wide, mail(), viewport={"width": 360, "height": 740}, color_scheme="dark")
    menu = [link.get_attribute("href") for link in page.locator(".sidebar a").all()]
    for path in [*menu, "/tickets/1", "/causes/transfer/output-missing"]:
        assert page.goto(path).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    page.get_by_label("Light or dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")
