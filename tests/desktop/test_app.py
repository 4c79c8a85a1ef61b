import plistlib
import shlex
import socket
import sys
import threading
from datetime import timedelta
from urllib.request import ProxyHandler, build_opener

import pytest
from django.utils import timezone

from tests.backup.processes import on_this_database
from tests.tablets.lan_server import eventually
from therapy.accounts.models import Role, User
from therapy.audit.models import AuditEvent
from therapy.backup import services as backups
from therapy.backup.models import ABSENT
from therapy.cli import main
from therapy.cli.errors import BadInput
from therapy.config import running
from therapy.desktop import app as desktop
from therapy.desktop import servers, shortcuts, status

NEW_PASSWORD = "a new and long secret"


def test_it_serves_this_computer_names_a_taken_port_and_quits(
    transactional_db, tmp_path, monkeypatch
):
    folder, opened = tmp_path / "records", []
    for name, value in (on_this_database(folder) | {"DEFTDECK_BACKUP_KEEP": "0"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(desktop.webbrowser, "open", opened.append)
    monkeypatch.setattr(desktop, "start_django", lambda _folder: None)
    # The tablets' port is taken, so nothing listens beyond this machine.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        desktop.App(folder, port).want_tablets(True)
        app = desktop.App(folder, port)
        work = threading.Thread(target=app.run)
        with app.window.claim():
            work.start()
            try:
                eventually(lambda: app.view.problem or (app.view.tablet_problem and opened))
                assert app.view.tablet_problem.startswith(f"Port {port} is in use by another")
                assert opened == [app.view.url]
                assert build_opener(ProxyHandler({})).open(f"{opened[0]}healthz").status == 200
            finally:
                app.window.ask("stop")
                work.join()
    assert not running.Running(folder).is_running()


@pytest.fixture
def idle_app(tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    monkeypatch.setattr(servers.Server, "keep_running", lambda *_: None)
    return desktop.App(tmp_path, 8000)


def test_a_damaged_database_is_set_aside_for_a_restore(idle_app, tmp_path):
    (tmp_path / "deftdeck.sqlite3").write_bytes(b"not a database" * 100)
    idle_app._server.problem = "Cannot open the database."
    idle_app.step()
    assert idle_app.view.may_start_over
    idle_app.start_over()
    idle_app.step()
    [kept] = tmp_path.glob("backups/set-aside-*.sqlite3")
    assert kept.stat().st_size == 1400
    assert not (tmp_path / "deftdeck.sqlite3").exists()


def test_sound_records_of_a_child_are_never_set_aside(child, idle_app, tmp_path):
    (database := tmp_path / "deftdeck.sqlite3").touch()
    idle_app._server.problem = "Port 8004 is in use."
    idle_app.start_over()
    idle_app.step()
    assert not idle_app.view.may_start_over
    assert database.exists()


def test_the_only_admin_gets_back_in_and_the_trail_says_how(db):
    admin = User.objects.create(username="pat", role=Role.ADMIN, authenticator_key="A" * 32)
    with pytest.raises(BadInput, match="too short"):
        status.let_admin_back_in("short")
    assert "pat can sign in" in status.let_admin_back_in(NEW_PASSWORD)
    admin.refresh_from_db()
    assert admin.check_password(NEW_PASSWORD)
    assert not admin.authenticator_key
    assert AuditEvent.objects.filter(action="user.reset_in_window").count() == 1

    User.objects.create(username="sam", role=Role.ADMIN)
    with pytest.raises(BadInput, match="ask another admin"):
        status.let_admin_back_in("yet another secret")


def test_a_wrong_password_on_this_computer_points_to_the_window(admin, client, monkeypatch):
    monkeypatch.setenv(running.APP_VARIABLE, running.SERVER)
    for address, is_told in (("127.0.0.1", True), ("10.0.0.9", False)):
        arrival = {"HTTP_HOST": "localhost", "REMOTE_ADDR": address}
        page = client.post("/accounts/login/", {"username": "admin", "password": "no"}, **arrival)
        assert ("Forgot your password?" in page.text) == is_told


def test_the_last_backup_warns_when_it_is_old_or_failed(owner):
    assert status.last_backup() == ("No backup yet.", False)
    backups.update_status(succeeded_at=timezone.now())
    words, warns = status.last_backup()
    assert words.startswith("Last backup: today at")
    assert not warns
    backups.update_status(second_failure=ABSENT)
    assert "not plugged in" in status.last_backup()[0]
    backups.update_status(succeeded_at=timezone.now() - timedelta(days=9))
    assert status.last_backup()[1]
    backups.update_status(succeeded_at=timezone.now(), daily_failure="the disk is full")
    assert status.last_backup()[0].endswith("failed: the disk is full")


def test_only_this_computer_can_have_the_demo_opened(db, client, settings, tmp_path):
    settings.DATA_DIR, settings.ALLOWED_HOSTS = tmp_path, ["*"]
    here = {"HTTP_HOST": "127.0.0.1"}
    assert "Try the demo" in client.get("/setup/").text
    assert "deftdeck app --demo" in client.post("/setup/demo/", **here).text
    with (window := running.Running(tmp_path, running.WINDOW)).claim():
        client.post("/setup/demo/", REMOTE_ADDR="10.0.0.9", **here)
        assert not window.was_asked("demo")
        assert "The demo is opening" in client.post("/setup/demo/", **here).text
        assert window.was_asked("demo")


def test_a_shortcut_keeps_an_awkward_folder_name(tmp_path, monkeypatch):
    folder = tmp_path / 'Pat\'s "100%" $ecords'
    places = iter([tmp_path / "Deftdeck.app", tmp_path / "deftdeck.desktop"])
    monkeypatch.setattr(shortcuts, "place", lambda: next(places))
    for _system in range(2):
        assert main(["app", "--add-shortcut", "--data-dir", str(folder)]) == 0

    contents = tmp_path / "Deftdeck.app" / "Contents"
    name = plistlib.loads((contents / "Info.plist").read_bytes())["CFBundleExecutable"]
    words = shlex.split((contents / "MacOS" / name).read_text().splitlines()[1])
    assert words == ["exec", *servers.command("app", "--port", "8000", "--data-dir", str(folder))]
    entry = (tmp_path / "deftdeck.desktop").read_text()
    assert f'Exec="{sys.executable}"' in entry
    assert r"""Pat's \\"100%%\\" \\$ecords""" in entry
