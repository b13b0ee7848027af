import time

from bot.store import staff


def later(monkeypatch, seconds):
    moment = time.time() + seconds
    monkeypatch.setattr(staff.time, "time", lambda: moment)


def test_a_session_ends_with_its_account_its_password_or_its_time(database, monkeypatch):
    with database.write() as connection:
        tokens = {}
        for name in ("removed", "changed", "kept"):
            staff.save(connection, name, "hash")
            tokens[name] = staff.start_session(connection, name)
        staff.remove(connection, "removed")
        staff.save(connection, "removed", "hash")
        staff.save(connection, "changed", "other")
        assert [staff.signed_in(connection, token) for token in tokens.values()] == [None, None, "kept"]
        later(monkeypatch, staff.SESSION_SECONDS + 1)
        assert staff.signed_in(connection, tokens["kept"]) is None


def test_one_link_works_once_and_is_no_session(database):
    with database.write() as connection:
        link, twin = staff.issue_link(connection), staff.issue_link(connection)
        assert staff.signed_in(connection, link) is None
        session = staff.redeem_link(connection, link)
        assert staff.signed_in(connection, session) == "admin"
        assert [staff.redeem_link(connection, token) for token in (link, twin, session)] == [None] * 3


def test_links_end_with_time_and_with_the_first_password(database, monkeypatch):
    with database.write() as connection:
        link = staff.issue_link(connection)
        later(monkeypatch, staff.LINK_SECONDS + 1)
        assert staff.redeem_link(connection, link) is None
        link = staff.issue_link(connection)
        staff.save(connection, "dana", "hash")
        assert staff.redeem_link(connection, link) is None
        assert staff.issue_link(connection) is None


def test_attempts_are_limited_for_a_while(database, monkeypatch):
    with database.write() as connection:

        def admitted(attempts):
            return sum(staff.admit_attempt(connection, name, address) for name, address in attempts)

        assert admitted([("dana", "192.0.2.1")] * 9) == 5
        assert admitted([("dana", "192.0.2.2")]) == 1
        assert admitted((f"name{each}", "192.0.2.3") for each in range(40)) == 30
        assert admitted(("femi", f"192.0.2.{each}") for each in range(10, 70)) == 50
        later(monkeypatch, staff.THROTTLE_SECONDS + 1)
        assert admitted([("dana", "192.0.2.1")]) == 1
