import hashlib
import io
import json
import re
import ssl
from dataclasses import asdict
from html import unescape

import pytest
import segno
from django.contrib.staticfiles import finders
from django.test import Client as Browser
from django.urls import get_resolver
from PIL import Image

from tests.tablets.certificates import NOW, own_host
from therapy.cli.serve_https import tablet_lines
from therapy.config import running
from therapy.tablets.certificates import LocalCertificate
from therapy.tablets.serving import VARIABLE, Serving

BY_ADDRESS = "http://10.1.2.3:8001/"


@pytest.fixture
def serving(laptop, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    LocalCertificate(tmp_path, listening="0.0.0.0", host=None).refresh(NOW)
    started = Serving("0.0.0.0", 8000, welcome_port=8001)
    started.publish()
    return started


@pytest.fixture
def authority_bytes(serving, tmp_path):
    return ssl.PEM_cert_to_DER_cert((tmp_path / "tls" / "ca.pem").read_text())


@pytest.fixture
def by_name(serving, tmp_path):
    return f"http://{own_host(tmp_path / 'tls')}:8001/"


def fingerprint(content):
    return hashlib.sha256(content).digest().hex(" ").upper()


def test_the_terminal_has_the_code_the_name_first_the_steps_and_the_fingerprint(
    serving, authority_bytes, by_name
):
    lines = tablet_lines(serving)
    text = "\n".join(lines)
    assert text.index(by_name) < text.index(BY_ADDRESS)
    for expected in ("Certificate Trust", "CA certificate", fingerprint(authority_bytes)):
        assert expected in text
    drawn = [line[2:] for line in lines if set("█▀") & set(line)]
    dark = [[int(each not in half) for each in line] for line in drawn for half in ("█▀", "█▄")]
    squares = [list(row) for row in segno.make_qr(by_name).matrix_iter(border=2)]
    assert dark[: len(squares)] == squares


def test_a_terminal_without_block_characters_still_gets_a_code(serving, monkeypatch):
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    text = "\n".join(tablet_lines(serving))
    assert text.isascii()
    assert "##" * 20 in text


def test_the_page_shows_the_same_signed_out(clinic, serving, authority_bytes, by_name):
    page = Browser().get("/tablet/").text
    codes = [unescape(code) for code in re.findall(r'src="(data:[^"]+)"', page)]
    assert codes == [
        segno.make_qr(url).svg_data_uri(light="#fff", omitsize=True)
        for url in (by_name, BY_ADDRESS)
    ]
    assert fingerprint(authority_bytes) in re.sub("<.*?>", "", page)
    assert Browser().get("/tablet/deftdeck-authority.crt").content == authority_bytes


def test_the_page_for_it_staff_has_the_ports_the_name_and_the_fingerprint(
    owner, signed_in, authority_bytes, tmp_path
):
    Serving("0.0.0.0", 9100, welcome_port=9101).publish()
    page = signed_in(owner).get("/tablet/for-it/").text
    facts = ("TCP 9100", "TCP 9101", own_host(tmp_path / "tls"), fingerprint(authority_bytes))
    assert [fact for fact in facts if fact not in page] == []


def test_beside_the_window_it_shows_what_the_tablets_server_has(
    owner, signed_in, serving, by_name, authority_bytes, tmp_path, monkeypatch
):
    monkeypatch.setenv(VARIABLE, "")
    monkeypatch.setenv(running.APP_VARIABLE, running.SERVER)
    browser, tablets = signed_in(owner), running.Running(tmp_path, running.TABLETS)
    assert "Turn on <b>Tablets</b>" in browser.get("/tablet/").text
    with tablets.claim():
        tablets.publish(serving=asdict(serving))
        page = browser.get("/tablet/").text
    assert f"QR code for {by_name}" in page
    assert fingerprint(authority_bytes) in re.sub("<.*?>", "", page)


def test_without_lan_the_page_says_how_to_turn_it_on(owner, signed_in, laptop):
    browser = signed_in(owner)
    assert 'href="/tablet/"' in browser.get("/accounts/me/").text
    page = browser.get("/tablet/", HTTP_HOST="localhost").text
    assert "--lan" in page
    assert "QR code for" not in page
    assert browser.get("/tablet/deftdeck-authority.crt").status_code == 404


def test_behind_a_proxy_it_offers_the_address_in_use_and_nothing_to_trust(clinic, laptop):
    page = Browser().get("/tablet/", secure=True, HTTP_HOST="ot.school.example").text
    assert "QR code for https://ot.school.example/tablet/" in page
    assert "--lan" not in page
    assert "Download the certificate" not in page


def test_damage_while_running_gets_an_explanation(clinic, serving, tmp_path):
    (tmp_path / "tls" / "ca.pem").write_text("")
    for path in ("/tablet/", "/tablet/deftdeck-authority.crt"):
        response = Browser().get(path)
        assert response.status_code == 503
        assert "cannot read its certificate" in response.text


def test_the_manifests_icons_are_the_sizes_that_it_says():
    with open(finders.find("tablets/manifest.json")) as file:  # noqa: PTH123
        manifest = json.load(file)
    assert {"192x192", "512x512"} <= {icon["sizes"] for icon in manifest["icons"]}
    for icon in manifest["icons"]:
        with Image.open(finders.find(icon["src"].removeprefix("/static/"))) as picture:
            assert f"{picture.width}x{picture.height}" == icon["sizes"]


def test_every_route_to_a_file_ends_in_a_suffix_which_the_installed_app_goes_by():
    routes = get_resolver().reverse_dict
    names = [name for name in routes if re.search(r"-(pdf|zip|csv|xlsx)$", str(name))]
    assert len(names) > 10
    for name in names:
        assert re.search(r"\.\w+$", routes[name][0][0][0]), name
