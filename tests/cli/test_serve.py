import os
import re
import signal
import socket
import subprocess
import sys
import time
from http.cookiejar import CookieJar
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from tests.backup.processes import on_this_database
from tests.commands import COMMAND, deftdeck, environment
from therapy.accounts import demo
from therapy.accounts.models import Clinic, User
from therapy.cli import main, serve
from therapy.config import server as web_server
from therapy.config.running import Running


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def demo_server(tmp_path):
    assert deftdeck("demo", "--clients", 1, "--years", 0, data_dir=tmp_path).returncode == 0
    port = free_port()
    command = [*COMMAND, "serve", "--demo", "--port", str(port), "--data-dir", str(tmp_path)]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE, text=True) as server:
        try:
            url = f"http://127.0.0.1:{port}"
            assert url in server.stdout.readline()
            yield url
        finally:
            server.terminate()


def open_when_ready(browser, url):
    for _attempt in range(600):
        try:
            return browser.open(url)
        except URLError as error:
            if not isinstance(error.reason, ConnectionError):
                raise
            time.sleep(0.1)
    raise AssertionError("the server never answered")


def test_the_real_server_serves_a_demo(demo_server):
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(cookies := CookieJar()))
    assert open_when_ready(browser, f"{demo_server}/healthz").status == 200

    sign_in = f"{demo_server}/accounts/login/"
    form = browser.open(sign_in).read().decode()
    assert "demo-assistant" in form
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form)[1]
    fields = {"username": "demo", "password": "deftdeck-demo", "csrfmiddlewaretoken": token}
    today = browser.open(sign_in, urlencode(fields).encode())
    page = today.read().decode()
    assert "Nguyễn" in page
    assert "every child here is fictional" in page
    # Her real records may be open on another port, with the usual names.
    assert {each.name for each in cookies} == {
        "csrftoken",
        "sessionid_demo",
        "deftdeck_active_demo",
    }
    assert 'data-cookie="deftdeck_active_demo"' in page
    assert "default-src 'none'" in today.headers["Content-Security-Policy"]
    assert "no-store" in today.headers["Cache-Control"]
    assert today.headers["X-Frame-Options"] == "DENY"
    assert today.headers["X-Content-Type-Options"] == "nosniff"

    style = browser.open(f"{demo_server}/static/site/base.css")
    assert style.headers.get_content_type() == "text/css"
    assert b".demo-banner" in style.read()


def test_a_port_in_use_is_refused_before_anything_is_made(tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "--port", str(port), "--data-dir", str(tmp_path / "new")]) == 2
    assert f"port {port} is in use" in capsys.readouterr().err
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL], ids=["closed", "killed"])
def test_no_worker_outlives_the_terminal_or_the_parent(transactional_db, tmp_path, ending):
    port = free_port()
    command = [*COMMAND, "serve", "--port", str(port), "--data-dir", str(tmp_path)]
    variables = environment(**on_this_database(tmp_path))
    with subprocess.Popen(
        command,
        env=variables,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as parent:
        try:
            open_when_ready(build_opener(ProxyHandler({})), f"http://127.0.0.1:{port}/healthz")
        finally:
            parent.send_signal(ending)
        parent.communicate(timeout=60)  # a worker would hold the pipe open
    assert parent.returncode == (0 if ending == signal.SIGHUP else -ending)
    assert web_server.resolve("127.0.0.1", port)
    assert not Running(tmp_path).is_running()


def test_a_second_start_gives_the_address_of_the_first(tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    with (first := Running(tmp_path)).claim():
        first.publish(url="https://127.0.0.1:8000/")
        assert main(["serve", "--port", str(free_port()), "--data-dir", str(tmp_path)]) == 2
    refusal = capsys.readouterr().err
    assert "already running on this data folder, at https://127.0.0.1:8000/" in refusal
    assert "port" not in refusal


@pytest.mark.parametrize(
    ("flags", "variables", "port", "is_https"),
    [
        ("", {}, 8000, False),
        ("--demo --host localhost", {}, 8000, False),
        ("--host 0.0.0.0", {}, 8000, True),
        ("--host 10.1.2.3 --demo", {}, 8002, True),
        ("--lan --demo", {}, 8002, True),
        ("--host 0.0.0.0", {"DEFTDECK_PUBLIC_URL": "https://ot.school.example"}, 8000, False),
    ],
)
def test_the_port_and_whether_it_is_https(tmp_path, monkeypatch, flags, variables, port, is_https):
    chosen = []

    def note(args, _folder, *, https):
        chosen.append((args.port, https))
        raise web_server.CannotListen

    monkeypatch.setattr(serve, "_free_address", note)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    main(["serve", *flags.split(), "--data-dir", str(tmp_path)])
    assert chosen == [(port, is_https)]


def test_a_demo_on_a_network_has_its_own_password(owner, client, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    Clinic.objects.update(is_demo=True)
    user = User(username="demo", role="therapist")
    user.set_password(demo.PASSWORD)
    user.save()

    fresh = serve._demo_password("0.0.0.0")
    user.refresh_from_db()
    assert user.check_password(fresh)
    assert not user.check_password(demo.PASSWORD)
    page = client.get("/accounts/login/").text
    assert "shows its password" in page
    assert fresh not in page

    assert serve._demo_password("127.0.0.1") == demo.PASSWORD
    user.refresh_from_db()
    assert user.check_password(demo.PASSWORD)
    assert demo.PASSWORD in client.get("/accounts/login/").text


def test_a_command_works_with_no_console(monkeypatch, tmp_path):
    for stream in ("stdin", "stdout", "stderr"):
        monkeypatch.setattr(sys, stream, None)
    monkeypatch.delenv("DEFTDECK_BACKUP_PASSPHRASE", raising=False)
    assert main(["backup", "--encrypt", "--out", str(tmp_path / "b")]) == 2
    assert "no terminal" in sys.stderr.getvalue()
