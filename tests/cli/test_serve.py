import re
import socket
import subprocess
import time
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from tests.commands import COMMAND, deftdeck, environment
from therapy.cli import main, serve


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
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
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


@pytest.mark.parametrize(("address", "warns"), [("192.0.2.7", True), ("127.0.0.1", False)])
def test_plain_http_beyond_this_machine_gets_a_warning(owner, capsys, address, warns):
    serve._announce(address, 8000)
    printed = capsys.readouterr()
    assert f"http://{address}:8000/" in printed.out
    assert ("not encrypted" in printed.err) == warns
