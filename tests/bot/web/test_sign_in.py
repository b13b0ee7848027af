from contextlib import closing
from http.client import HTTPConnection

import pytest

from bot.accounts import set_password
from bot.web.app import create_app
from bot.web.server import first_sign_in_link
from tests.desk import condorbot
from tests.visitor import Visitor

PASSWORD = "correct horse"


def test_a_password_signs_in_and_leads_to_the_page_that_was_wanted(web_app, database):
    set_password(database, "dana", PASSWORD)
    visitor = Visitor(web_app)
    form = visitor.get("/account").page.select_one("main form")
    assert visitor.post(form["action"], name="Dana ", password=PASSWORD).request.path == "/account"


def test_a_post_without_its_token_is_refused(client):
    assert client.http.post("/sign-out").status_code == 400
    assert client.get("/").request.path == "/"


def test_every_route_but_the_public_ones_needs_sign_in(web_app):
    stranger = web_app.test_client()
    reached = set()
    for rule in web_app.url_map.iter_rules():
        _, path = rule.build(dict.fromkeys(rule.arguments, 1))
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            response = stranger.open(path, method=method)
            if not (response.status_code == 303 and response.location.startswith("/sign-in")):
                reached.add(rule.endpoint)
    pages = {endpoint for endpoint in reached if not endpoint.startswith("health.")}
    assert pages == {"static", "account.sign_in", "account.follow_link"}


@pytest.mark.parametrize("wanted", ["//example.org", "/\\example.org", "https://example.org", "/\t/example.org"])
def test_signing_in_never_leads_to_another_site(web_app, database, wanted):
    set_password(database, "dana", PASSWORD)
    response = Visitor(web_app).post("/sign-in", name="dana", password=PASSWORD, next=wanted)
    assert response.history[0].location == "/"


def test_wrong_passwords_are_throttled(web_app, database):
    set_password(database, "dana", PASSWORD)
    visitor = Visitor(web_app)
    tries = ["wrong"] * 5 + [PASSWORD]
    assert [visitor.post("/sign-in", name="dana", password=each).status_code for each in tries] == [403] * 5 + [429]


@pytest.mark.parametrize("name", ["dana", "nobody"])
def test_an_empty_password_opens_neither_a_passwordless_nor_an_unknown_account(client, name):
    assert Visitor(client.app).post("/sign-in", name=name, password="").status_code == 403


def test_the_link_signs_in_once_and_its_account_can_set_a_password(web_app, database):
    link = first_sign_in_link(database, "")
    visitor = Visitor(web_app)
    visitor.http.head(link)
    assert "No tickets yet" in visitor.get(link).words
    assert "has been used" in Visitor(web_app).get(link).words
    assert "differ" in visitor.post("/account", new=PASSWORD, again="other").words
    assert "password is set" in visitor.post("/account", new=PASSWORD, again=PASSWORD).words
    assert "is wrong" in visitor.post("/account", current="guess", new="other one", again="other one").words
    assert Visitor(web_app).post("/sign-in", name="admin", password=PASSWORD).request.path == "/"


def test_a_session_holds_in_another_process_until_it_signs_out(client):
    elsewhere = Visitor(create_app(client.app.extensions["backend"]))
    cookie = client.app.config["SESSION_COOKIE_NAME"]
    elsewhere.http.set_cookie(cookie, client.http.get_cookie(cookie).value)
    assert elsewhere.get("/").request.path == "/"
    client.post("/sign-out")
    assert elsewhere.get("/").request.path == "/sign-in"


def test_the_command_line_adds_lists_and_removes_accounts(web_app, tmp_path):
    def staff(*arguments, **options):
        return condorbot("staff", *arguments, "--data-dir", tmp_path / "data", **options)

    assert "at least 8" in staff("add", "femi", input="short\n").stderr
    assert staff("add", "Femi", input=f"\ufeff{PASSWORD}\r\n").stdout == "Added femi.\n"
    assert staff("list").stdout.startswith("femi\t")
    visitor = Visitor(web_app)
    assert visitor.post("/sign-in", name="femi", password=PASSWORD).request.path == "/"
    assert staff("remove", "femi").returncode == 0
    assert visitor.get("/").request.path == "/sign-in"
    assert "no account femi" in staff("remove", "femi").stderr


def test_behind_a_tls_proxy(start_service):
    def get(service, path):
        with closing(HTTPConnection("127.0.0.1", service.ports["http"])) as connection:
            connection.request("GET", path, headers={"X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.9"})
            return connection.getresponse().headers

    assert "Secure" not in get(start_service(), "/sign-in")["Set-Cookie"]
    assert "Secure" in get(start_service(http={"trusted_proxy": "127.0.0.1"}), "/sign-in")["Set-Cookie"]
    service = start_service(http={"url": "https://help.example.org/queue/"})
    assert service.sign_in_link.startswith("https://help.example.org/queue/sign-in/")
    assert get(service, "/queue/dashboard")["Location"] == "/queue/sign-in?next=/queue/dashboard"
    headers = get(service, "/queue/sign-in")
    assert all(flag in headers["Set-Cookie"] for flag in ("Secure", "HttpOnly", "SameSite=Lax"))
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
