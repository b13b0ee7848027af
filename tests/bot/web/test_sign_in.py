from bot.accounts import set_password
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
