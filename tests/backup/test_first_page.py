import io
from urllib.parse import urlencode

import pytest
from django.core.management import call_command

from tests import build
from tests.backup.processes import on_this_database
from therapy.accounts import setup_code
from therapy.accounts.models import User
from therapy.backup import automatic, container, places
from therapy.backup.models import BackupStatus
from therapy.clients.models import Client
from therapy.clients.services import set_archived
from therapy.erasure.services import erase_child
from therapy.verify.run import verify

URL = "/setup/restore/"
HERE = {"Host": "localhost"}


@pytest.mark.sqlite_only
def test_a_download_beside_a_school_drive_restores_all_but_an_erased_child(
    records, admin, owner, child, stick, client, own_folder, monkeypatch
):
    build.child([owner], "Bao")
    (mine := stick / "My files").mkdir()
    automatic.choose_second_place(user=admin, drive=mine)
    automatic.back_up_daily()
    key, [copy] = BackupStatus.load().recovery_key, mine.glob("*/*")
    set_archived(user=admin, client=child, archived=True)
    erase_child(user=admin, client_id=child.pk, typed_name=str(child))

    call_command("flush", interactive=False)
    for name, value in on_this_database(own_folder).items():
        monkeypatch.setenv(name, value)
    client.post("/accounts/login/", {"username": "admin", "password": "too soon"}, headers=HERE)
    there = f"{URL}?{urlencode({'folder': mine})}"
    assert str(copy) in client.get(there, headers=HERE).text
    sloppy = key.lower().replace("-", " ").replace("0", "o")
    page = client.post(there, {"file": io.BytesIO(copy.read_bytes()), "key": sloppy}, headers=HERE)

    assert "1 child was erased after the backup" in page.text
    assert [each.given_name for each in Client.objects.all()] == ["Bao"]
    assert "Zoë".encode() not in (own_folder / "deftdeck.sqlite3").read_bytes()
    assert BackupStatus.load().recovery_key == key
    assert copy.parent in places.within_reach(BackupStatus.load())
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


def test_a_set_up_made_by_mistake_does_not_hide_her_real_backups(db, client, own_folder, stick):
    key, mistaken_key = "0125-8VAC-DEFG-HJKM-NPQR-TWXY", "1125-8VAC-DEFG-HJKM-NPQR-TWXY"
    hers = stick / places.folder_name(key) / "daily-20260101T000000Z.backup.age"
    on_stick = stick / places.folder_name(mistaken_key) / "daily-20260102T000000Z.backup.age"
    childless = own_folder / "backups" / "daily-20260103T000000Z.backup"
    for path, passphrase in ((hers, key), (on_stick, mistaken_key), (childless, "")):
        path.parent.mkdir()
        path.write_bytes(b"".join(container.pack({"rows": {"therapy_client": 0}}, [], passphrase)))
    childless.with_name("set-aside-20260104T000000Z.sqlite3").touch()

    page = client.post(URL, {"found": on_stick, "key": key}, headers=HERE)
    assert [each.path for each in page.context["copies"]] == [on_stick, hers, childless]
    assert f"Choose one in the folder {hers.parent.name}" in page.text
