import errno

import pytest

from tests import build
from tests.backup.contents import opened, tables_in
from therapy.audit.models import AuditEvent
from therapy.backup import services

URL = "/clinic/backup/"
PHRASE = "four long plain words"


def downloads():
    return list(AuditEvent.objects.filter(action="backup.download").values_list("user", "detail"))


def test_an_admin_downloads_every_child_and_it_is_audited(
    transactional_db, admin, child, signed_in
):
    browser = signed_in(admin)
    plain = browser.post(URL, {"password": build.PASSWORD}, headers={"Accept-Encoding": "gzip"})
    content = plain.getvalue()
    assert int(plain["Content-Length"]) == len(content)
    assert [row["given_name"] for row in tables_in(content)["therapy_client"]] == ["Zoë"]

    fields = {"password": build.PASSWORD, "passphrase": PHRASE, "passphrase_again": PHRASE}
    locked = browser.post(URL, fields)
    assert locked["Content-Disposition"].endswith('.backup.age"')
    assert opened(locked.getvalue(), PHRASE).header["rows"]["therapy_client"] == 1
    assert downloads() == [(admin.pk, {"encrypted": False}), (admin.pk, {"encrypted": True})]
    assert "The last backup succeeded" in browser.get("/clinic/").text


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"password": "not it"}, "not your password"),
        ({"password": ""}, "required"),
        ({"passphrase": "short", "passphrase_again": "short"}, "at least 12"),
        ({"passphrase": PHRASE}, "differ"),
        ({"passphrase_again": PHRASE}, "differ"),
    ],
)
def test_a_mistake_downloads_nothing(admin, signed_in, change, words):
    page = signed_in(admin).post(URL, {"password": build.PASSWORD} | change)
    assert words in page.text
    assert PHRASE not in page.text
    assert downloads() == []


def test_her_password_cannot_be_guessed_here(admin, signed_in):
    browser = signed_in(admin)
    for password in [*["wrong"] * 5, build.PASSWORD]:
        page = browser.post(URL, {"password": password})
    assert "Too many wrong passwords" in page.text


def test_nobody_else_may(owner, signed_in):
    assert signed_in(owner).post(URL, {"password": build.PASSWORD}).status_code == 403


def test_a_failure_is_a_message_and_no_success(transactional_db, admin, signed_in, monkeypatch):
    def fills_the_disk(*_arguments):
        yield b"a start"
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(services, "dump", fills_the_disk)
    browser = signed_in(admin)
    assert "the disk is full" in browser.post(URL, {"password": build.PASSWORD}).text
    assert downloads() == []
    assert "No backup has been made yet" in browser.get("/clinic/").text
