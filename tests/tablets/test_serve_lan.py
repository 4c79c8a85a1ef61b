"""One real server and one Chromium, because each is slow to start."""

import os
import shutil
import ssl
import subprocess
import sys
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from tests.browser.checks import PORTRAIT, check_page, find_chromium
from tests.tablets import lan_server
from tests.tablets.lan_server import ADDRESS, NAME, eventually, get

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs 127.0.0.2 and NSS")


def test_from_a_new_tablet_to_a_trusted_one_and_through_a_change_of_address(tmp_path, playwright):
    if not (find_chromium() and shutil.which("certutil")):
        reason = "needs Chromium and certutil (libnss3-tools)"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with lan_server.running(tmp_path) as server:
        terminal = server.terminal.read_text()
        assert terminal.startswith(f"Deftdeck is at https://{ADDRESS}:{server.port}/")
        assert f"Or open http://{NAME}:{server.port + 1}/" in terminal
        assert "Warning" not in terminal
        check_the_plain_port_has_nothing_of_the_app(server)
        check_a_tablet_that_does_not_trust(server, launch(playwright, tmp_path / "new"))
        check_a_tablet_that_trusts(server, launch(playwright, tmp_path / "set", server.authority))

        server.address_file.write_text("10.9.8.7")
        eventually(lambda: get(server, "/healthz", host="10.9.8.7").status == 200)
        assert f"http://10.9.8.7:{server.port + 1}/" in server.terminal.read_text()
    assert "Traceback" not in server.terminal.read_text()


def launch(playwright, home, authority=None):
    """Chromium with a home of its own, which is where it keeps what it trusts."""
    store = home / ".pki" / "nssdb"
    store.mkdir(parents=True)
    certutil = ["certutil", "-d", f"sql:{store}"]
    subprocess.run([*certutil, "-N", "--empty-password"], check=True)
    if authority:
        subprocess.run([*certutil, "-A", "-t", "C,,", "-n", "ours", "-i", authority], check=True)
    return playwright.chromium.launch_persistent_context(
        home / "profile",
        executable_path=find_chromium(),
        args=[
            f"--host-resolver-rules=MAP {NAME} {ADDRESS}, MAP * ~NOTFOUND, EXCLUDE {ADDRESS}",
            "--disable-background-networking",
            "--no-proxy-server",
        ],
        env={"HOME": str(home), "PATH": os.environ["PATH"]},
        viewport=PORTRAIT,
        has_touch=True,
    )


def check_the_plain_port_has_nothing_of_the_app(server):
    def ask(method, path):
        connection = HTTPConnection(ADDRESS, server.port + 1, timeout=20)
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read()

    for path in ("/accounts/login/", "/tls/ca-key.pem", "/static/site/../../../tls/ca-key.pem"):
        assert ask("GET", path) == (302, b"")
    assert ask("POST", "/accounts/login/")[0] == 501
    trusted = ssl.PEM_cert_to_DER_cert(server.authority.read_text())
    assert ask("GET", "/tablet/deftdeck-authority.crt") == (200, trusted)


def check_a_tablet_that_does_not_trust(server, context):
    with context:
        page = context.pages[0]
        page.goto(f"http://{ADDRESS}:{server.port + 1}/", wait_until="commit")
        page.wait_for_url(f"http://{NAME}:{server.port + 1}/")
        page.wait_for_event("requestfailed", lambda request: "ERR_CERT" in request.failure)
        expect(page.get_by_text("does not trust it yet")).to_be_visible()
        check_page(page, "tablet-welcome")

        pass_certificate_warnings(page)
        page.get_by_role("link", name="Go on without trusting").tap()
        expect(page.get_by_text("does not trust Deftdeck’s certificate")).to_be_visible()
        expect(page.get_by_text("cannot be opened or reloaded with no network")).to_be_visible()
        check_page(page, "tablet-untrusted")
        page.get_by_role("link", name="Open Deftdeck").tap()
        expect(page.get_by_label("Set-up code")).to_be_visible()


def pass_certificate_warnings(page):
    """Chromium with no window draws no warning, so this gives the answer "visit it anyway"."""
    devtools = page.context.new_cdp_session(page)

    def go_on(warning):
        if page.url.startswith("https:") or warning["requestURL"].endswith("/tablet/"):
            answer = {"eventId": warning["eventId"], "action": "continue"}
            devtools.send("Security.handleCertificateError", answer)

    devtools.on("Security.certificateError", go_on)
    devtools.send("Security.enable")
    devtools.send("Security.setOverrideCertificateErrors", {"override": True})


def check_a_tablet_that_trusts(server, context):
    with context:
        page = context.pages[0]
        page.goto(f"http://{NAME}:{server.port + 1}/")
        page.get_by_role("link", name="Continue").tap()
        expect(page.get_by_text("This device is ready")).to_be_visible()
        expect(page.get_by_role("link", name="Download the certificate")).to_be_hidden()
        assert page.url == f"https://{NAME}:{server.port}/tablet/"
        check_page(page, "tablet-trusted")
        installable = context.new_cdp_session(page).send("Page.getInstallabilityErrors")
        assert installable == {"installabilityErrors": []}
        page.get_by_role("link", name="Open Deftdeck").tap()
        expect(page.get_by_label("Set-up code")).to_be_visible()
        assert [cookie["secure"] for cookie in context.cookies()] == [True]
