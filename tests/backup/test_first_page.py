import io

import pytest
from django.core.management import call_command

from tests import build
from tests.backup.processes import on_this_database
from therapy.accounts import setup_code
from therapy.accounts.models import User
from therapy.backup import automatic, container
from therapy.backup.models import BackupStatus
from therapy.clients.models import Client
from therapy.clients.services import set_archived
from therapy.erasure.services import erase_child
from therapy.verify.run import verify

URL = "/setup/restore/"
HERE = {"Host": "localhost"}


@pytest.mark.sqlite_only
def test_a_stick_and_its_sheet_restore_all_but_an_erased_child(
    records, admin, owner, child, stick, client, own_folder, monkeypatch
):
    build.child([owner], "Bao")
    automatic.choose_second_place(user=admin, drive=stick)
    key, [copy] = BackupStatus.load().recovery_key, stick.glob("*/*")
    set_archived(user=admin, client=child, archived=True)
    erase_child(user=admin, client_id=child.pk, typed_name=str(child))

    call_command("flush", interactive=False)
    for name, value in on_this_database(own_folder).items():
        monkeypatch.setenv(name, value)
    client.post("/accounts/login/", {"username": "admin", "password": "too soon"}, headers=HERE)
    assert str(copy) in client.get(URL, headers=HERE).text
    sloppy = key.lower().replace("-", " ").replace("0", "o")
    page = client.post(URL, {"found": copy, "key": sloppy}, headers=HERE)

    assert "1 child was erased after the backup" in page.text
    assert [each.given_name for each in Client.objects.all()] == ["Bao"]
    assert "Zoë".encode() not in (own_folder / "deftdeck.sqlite3").read_bytes()
    assert BackupStatus.load().recovery_key == key
    assert not verify().findings
    assert client.get(URL, headers=HERE).url == "/accounts/login/"


def test_from_another_device_it_takes_the_set_up_code_first(db, client, own_folder):
    (own_folder / "backups").mkdir()
    (own_folder / "backups/daily-20260101T000000Z.backup").touch()

    def upload():
        return client.post(URL, {"file": io.BytesIO(bytes(3_000_000))})

    assert "daily-2026" not in client.post(URL, {"code": "AAAA-AAAA"}).text
    assert upload().status_code == 413
    assert "daily-2026" in client.post(URL, {"code": setup_code.current()}, follow=True).text
    assert "not a Deftdeck backup" in upload().text
    build.user("first")
    assert upload().status_code == 413


def test_a_mistake_says_what_is_wrong_and_leaves_nothing(db, client, own_folder):
    key = "0125-8VAC-DEFG-HJKM-NPQR-TWXY"
    content = b"".join(container.pack({}, [], key))
    for sent, words in [
        ({"file": io.BytesIO(content)}, "needs the key"),
        ({"file": io.BytesIO(content), "key": key[:-1]}, "you typed 23"),
        ({"file": io.BytesIO(content), "key": key[::-1]}, "Check each group"),
        ({"file": io.BytesIO(content[:-1]), "key": key}, "cut short"),
        ({"found": __file__}, "no longer there"),
        ({"key": key}, "Choose a backup"),
    ]:
        assert words in client.post(URL, sent, headers=HERE).text
    assert not User.objects.exists()
    assert not list(own_folder.iterdir())
