import errno
import io

import pytest
from django.db import connection

from tests import build
from tests.backup.contents import opened, tables_in
from tests.jobs.fetching import made
from therapy import files
from therapy.audit.models import AuditEvent
from therapy.backup import age, services
from therapy.clients.services import set_archived
from therapy.erasure.services import erase_child

URL = "/clinic/backup/"


def downloads():
    return list(AuditEvent.objects.filter(action="backup.download").values_list("user", "detail"))


@pytest.fixture
def key(db):
    services.update_status(is_sheet_kept=True)
    return services.recovery_key()


def test_a_download_waits_for_the_sheet_whose_key_opens_it(
    transactional_db, admin, child, signed_in
):
    browser = signed_in(admin)
    browser.post(URL, {"kept": "yes"})
    key = browser.post(URL, {"old_password": build.PASSWORD}).context["key"]
    assert browser.post(URL, {"kept": "yes"}).url == URL

    job = browser.post(URL, {"old_password": build.PASSWORD}, follow=True).context["job"]
    assert "No backup has been made yet" in browser.get("/clinic/").text
    sent = browser.get(job.file_url, headers={"Accept-Encoding": "gzip"})
    content = sent.getvalue()
    assert int(sent["Content-Length"]) == len(content)
    assert sent["Content-Disposition"].endswith('.backup.age"')
    plain = b"".join(age.Decrypted(io.BytesIO(content), key))
    assert [row["given_name"] for row in tables_in(plain)["therapy_client"]] == ["Zoë"]
    assert key not in str(tables_in(plain))
    assert downloads() == [(admin.pk, {"encrypted": True})]
    assert "The last backup succeeded" in browser.get("/clinic/").text


@pytest.mark.parametrize("url", [URL, f"{URL}sheet/"])
def test_a_wrong_password_gets_neither_the_file_nor_the_key(key, admin, signed_in, url):
    page = signed_in(admin).post(url, {"old_password": "not it"})
    assert "not your password" in page.text
    assert key not in page.text
    assert downloads() == []


def test_her_password_cannot_be_guessed_here(admin, signed_in):
    browser = signed_in(admin)
    for password in [*["wrong"] * 5, build.PASSWORD]:
        page = browser.post(URL, {"old_password": password})
    assert "Too many wrong tries" in page.text


def test_nobody_else_may(owner, signed_in):
    assert signed_in(owner).post(URL, {"old_password": build.PASSWORD}).status_code == 403


def test_a_failure_is_a_message_and_no_success(
    transactional_db, key, admin, signed_in, monkeypatch
):
    def fills_the_disk(*_arguments):
        yield b"a start"
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(services, "dump", fills_the_disk)
    browser = signed_in(admin)
    assert (
        "the disk is full" in browser.post(URL, {"old_password": build.PASSWORD}, follow=True).text
    )
    assert downloads() == []
    assert "No backup has been made yet" in browser.get("/clinic/").text


@pytest.mark.sqlite_only
def test_a_kill_at_any_moment_would_leave_no_copy(
    records, key, admin, signed_in, own_folder, monkeypatch
):
    real_dump, named_files = services.dump, []

    def watched(*options):
        copy = connection.cursor().execute("PRAGMA database_list").fetchone()[2]
        for piece in real_dump(*options):
            named_files.extend([copy, *own_folder.rglob("*")])
            yield piece

    monkeypatch.setattr(services, "dump", watched)
    content = made(signed_in(admin), URL, {"old_password": build.PASSWORD})
    assert opened(content, key).header["rows"]["therapy_client"] == 1
    assert set(named_files) == {""}


def test_an_erasure_deletes_what_killed_jobs_left(admin, child, own_folder):
    draft = f"{files.DRAFT}killed"
    left = [own_folder / name for name in (draft, f"backups/{draft}", ".temporary/openpyxl.sheet")]
    finished = own_folder / "backups/daily-20260101T000000Z.backup"
    for path in (*left, finished):
        path.parent.mkdir(exist_ok=True)
        path.write_text(str(child))
    set_archived(user=admin, client=child, archived=True)
    erase_child(user=admin, client_id=child.pk, typed_name=str(child))
    assert {path.name for path in own_folder.rglob("*.*") if path.is_file()} == {
        finished.name,
        "erased-children.txt",
    }
