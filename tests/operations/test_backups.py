import stat
import zipfile

import pytest

from bot.operations.backups import BackupError, back_up, restore
from bot.store import copying, tables
from bot.store.database import StoreError, open_database
from tests.desk import Desk, Queue, condorbot
from tests.mails import mail

both_databases = pytest.mark.parametrize("kind", ["sqlite", "postgresql"])


def save(settings, path, *, settings_file=None, replace=False, progress=lambda done: None):
    back_up(settings, settings_file, path, replace=replace, progress=progress)
    return path


def load(settings, path, *, replace=False):
    return restore(settings, None, path, replace=replace, progress=lambda done: None)


def contents(settings):
    with open_database(settings) as database, database.read() as connection:
        rows = {each.name: connection.execute(each.select()).all() for each in tables.metadata.sorted_tables}
        return {name: sorted(map(repr, found)) for name, found in rows.items()}


def altered(path, name, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(path.with_name("altered.zip"), "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return path.with_name("altered.zip")


@both_databases
@pytest.mark.parametrize("onto", ["sqlite", "postgresql"])
def test_all_comes_back_on_either_database(make_site, engines, tmp_path, kind, onto):
    old, new = make_site(kind, populated=True), make_site(onto)
    (old.site / "templates").mkdir(parents=True)
    (old.site / "templates" / "closing.txt").write_text("Grüße")
    backup = save(old, tmp_path / "backup.zip")
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    load(new, backup)
    assert contents(new) == contents(old)
    assert (new.site / "templates" / "closing.txt").read_text() == "Grüße"
    with open_database(new) as database:
        desk = Desk(new, database, engines)
        assert [ticket.id for ticket in desk.tickets(words="größer")] == [1]
        # The number of the deleted ticket 3 is not given out again.
        assert desk.receive(mail()).id in (4, 5)
        assert 3 not in [ticket.id for ticket in desk.tickets()]


@both_databases
def test_a_backup_shows_one_moment_while_the_service_writes(make_site, engines, tmp_path, kind):
    old, new = make_site(kind), make_site(kind)
    with open_database(old) as database:
        desk = Desk(old, database, engines)
        desk.receive(mail())
        before = contents(old)
        backup = save(old, tmp_path / "backup.zip", progress=lambda done: desk.receive(mail()))
        assert len(desk.tickets()) > 10
    load(new, backup)
    assert contents(new) == before


@both_databases
def test_nothing_is_overwritten_unasked_or_by_a_bad_backup(make_site, engines, tmp_path, kind):
    backup, site = save(make_site("sqlite", populated=True), tmp_path / "backup.zip"), make_site(kind)
    with open_database(site) as database:
        Desk(site, database, engines).receive(mail(Subject="Mine"))
        with pytest.raises(BackupError, match="in use"):
            load(site, backup, replace=True)
    before = contents(site)
    with pytest.raises(BackupError, match="exists"):
        save(site, backup)
    with pytest.raises(BackupError, match="--replace"):
        load(site, backup)
    with pytest.raises(BackupError, match="damaged"):
        load(site, altered(backup, "tables/votes.jsonl", lambda rows: rows[:-9]), replace=True)
    with pytest.raises(StoreError, match="newer condorbot"):
        load(site, altered(backup, "condorbot-backup.json", lambda old: old.replace(b"0001", b"9999")), replace=True)
    assert contents(site) == before
    load(site, backup, replace=True)
    with open_database(site) as database:
        assert [ticket.asker for ticket in Queue(database).tickets()] == ["alice@example.org", "bob@example.org"]


def test_a_site_file_that_differs_is_kept(make_site, tmp_path):
    old, new = make_site("sqlite", populated=True), make_site("sqlite")
    for settings in (old, new):
        settings.site.mkdir()
        (settings.site / "note.txt").write_text(str(settings.data_dir))
    with pytest.raises(BackupError, match=r"note\.txt differs"):
        load(new, save(old, tmp_path / "backup.zip"))
    assert (new.site / "note.txt").read_text() == str(new.data_dir)
    with open_database(new) as database:
        assert not Queue(database).read(copying.holds_data)
    leading_out = altered(tmp_path / "backup.zip", "condorbot-backup.json", lambda old: old.replace(b"note", b"../n"))
    with pytest.raises(BackupError, match="outside"):
        load(new, leading_out, replace=True)


def test_settings_that_name_another_place_are_not_put_to_use(make_site, tmp_path):
    (tmp_path / "old.toml").write_text('data_dir = "/srv/elsewhere"')
    backup = save(make_site("sqlite", populated=True), tmp_path / "backup.zip", settings_file=tmp_path / "old.toml")
    assert load(make_site("sqlite"), backup)[1].name == "restored-settings.toml"


def test_the_commands(make_site, tmp_path):
    old, new, backup = make_site("sqlite", populated=True).data_dir, tmp_path / "new", tmp_path / "backup.zip"
    (old / "condorbot.toml").write_text("[retention]\ndays = 30\n")
    assert "there is no database" in condorbot("backup", backup, "--data-dir", new).stderr
    assert "Saved 2 tickets" in condorbot("backup", backup, "--data-dir", old).stdout
    assert "Restored 2 tickets" in condorbot("restore", backup, "--data-dir", new).stdout
    assert (new / "condorbot.toml").read_text() == "[retention]\ndays = 30\n"
    result = condorbot("restore", old / "condorbot.toml", "--data-dir", new)
    assert (result.returncode, "no backup of condorbot" in result.stderr) == (1, True)
