"""A browser without the browser, for tests of the web queue."""

from bs4 import BeautifulSoup

from bot.store import staff


class Visitor:
    """Follows redirects and sends the CSRF token. A response has `.page`, parsed, and `.words`, its visible text."""

    def __init__(self, app):
        self.app = app
        self.http = app.test_client()

    def signed_in(self, name):
        with self.app.extensions["backend"].database.write() as connection:
            if not staff.get(connection, name):
                staff.save(connection, name, "")
            token = staff.start_session(connection, name)
        with self.http.session_transaction() as session:
            session["token"] = token
        return self

    def get(self, path, **query):
        return _parsed(self.http.get(path, query_string=query or None, follow_redirects=True))

    def post(self, path, **form):
        token = self.get("/account").page.select_one("[name=csrf_token]")["value"]
        return _parsed(self.http.post(path, data={"csrf_token": token, **form}, follow_redirects=True))


def _parsed(response):
    response.page = BeautifulSoup(response.text, "html.parser")
    response.words = " ".join(response.page.get_text(" ").split())
    return response
