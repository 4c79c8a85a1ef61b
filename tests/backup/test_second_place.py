import errno
import threading
from contextlib import suppress

import pytest
from django.urls import reverse
from django.utils import timezone

from tests import build
from tests.backup.contents import opened
from therapy import files
from therapy.accounts.models import Clinic
from therapy.audit.models import AuditEvent
from therapy.backup import (
    automatic,
    container,
    drives,
    erased,
    expiry,
    recovery,
    reminder,
    retention,
    services,
)
from therapy.backup.errors import BackupError, WrongPassphrase
from therapy.backup.models import BackupStatus
from therapy.clients.models import Client
from therapy.clients.services import set_archived
from therapy.erasure.services import erase_child
from therapy.jobs.models import Job

URL = "/clinic/backup/place/"


@pytest.fixture
def folder(transactional_db, clock, admin, stick):
    clock()
    automatic.choose_second_place(user=admin, drive=stick)
    services.update_status(is_sheet_kept=True)
    [made] = stick.iterdir()
    return made


def days_in(folder):
    return sorted(path.name.split("-")[-1][4:8] for path in folder.glob("*.backup*"))


def owed():
    return reminder.owed(Clinic.load())


def test_today_asks_the_admin_until_a_stick_and_its_sheet_would_save_her(
    transactional_db, admin, owner, stick, signed_in
):
    browser = signed_in(admin)
    assert URL in browser.get("/").text
    assert URL not in signed_in(owner).get("/").text
    assert "STICK" in browser.get(URL).text
    sheet = browser.post(URL, {"drive": stick, "old_password": build.PASSWORD}, follow=True)
    assert "Print the sheet" in browser.get("/").text
    browser.post("/clinic/backup/sheet/", {"kept": "yes"})
    assert "/clinic/backup/" not in browser.get("/").text

    [copy] = (stick / sheet.context["folder"]).iterdir()
    assert opened(copy.read_bytes(), sheet.context["key"]).header["rows"]["therapy_user"] == 2
    with pytest.raises(WrongPassphrase):
        opened(copy.read_bytes(), recovery.new_key())


def test_a_place_that_would_not_help_is_refused(admin, stick, own_folder, signed_in):
    browser = signed_in(admin)
    for sent, words in [
        ({"folder": f' "{own_folder}" '}, "own disk"),
        ({"folder": stick / "typo"}, "has no folder"),
        ({"drive": stick.with_name("GONE")}, "no longer plugged in"),
        ({}, "Choose a drive"),
        ({"drive": stick, "old_password": "not it"}, "not your password"),
    ]:
        assert words in browser.post(URL, {"old_password": build.PASSWORD} | sent).text
    assert not BackupStatus.load().second_place
    assert not list(stick.iterdir())


def test_a_folder_on_the_same_disk_is_not_apart(tmp_path, own_folder):
    assert not drives.is_apart(tmp_path, own_folder)


def test_an_unplugged_stick_is_missed_and_found_under_another_name(
    folder, stick, look, clock, tmp_path
):
    away = stick.rename(tmp_path / "pocket")
    stick.mkdir()  # as some systems leave it
    look(hours=2)
    assert owed() == ""
    look(days=2)
    clock(days=2)
    assert owed() == "absent"
    assert not list(stick.iterdir())

    back = away.rename(stick.with_name("STICK 1"))
    assert look(days=2, minutes=1)
    assert days_in(back / folder.name) == ["0304", "0306"]
    assert owed() == ""


@pytest.mark.parametrize("is_the_stick_full", [True, False])
def test_one_full_disk_does_not_stop_the_other(
    folder, look, own_folder, monkeypatch, is_the_stick_full
):
    def write(path, pieces, real=files.write_whole):
        if (path.parent == folder) == is_the_stick_full:
            raise OSError(errno.ENOSPC, "No space left on device")
        real(path, pieces)

    with monkeypatch.context() as patch, suppress(BackupError):
        patch.setattr(files, "write_whole", write)
        look(days=1)
    assert "0305" in days_in(own_folder / "backups" if is_the_stick_full else folder)
    assert owed() == "failed"
    assert [look(days=1, minutes=30), look(days=1, hours=1)] == [False, True]
    assert owed() == ""


def test_a_key_may_be_typed_sloppily_and_a_passphrase_like_one_still_works():
    key = "0125-8VAC-DEFG-HJKM-NPQR-TWXY"
    for typed in (key, " oIzs buac defg\N{EN DASH}hjkm npqr twxy\n", "Ol258VACDEFGHJKMNPQRTWXY"):
        assert opened(b"".join(container.pack({}, [], key)), typed).recovery_key == key
    phrase = "twenty four letters in a line"
    assert recovery.as_printed(phrase)
    assert not opened(b"".join(container.pack({}, [], phrase)), phrase).recovery_key


@pytest.fixture
def erase(admin, child, clock):
    def now():
        clock(hours=1)
        set_archived(user=admin, client=child, archived=True)
        erase_child(user=admin, client_id=child.pk, typed_name=str(child))

    return now


def test_an_erased_child_leaves_every_place_on_the_stated_day(
    child, folder, stick, admin, erase, look, own_folder, signed_in
):
    look()
    automatic.back_up_before_migration()
    (other := stick.with_name("OTHER")).mkdir()
    automatic.choose_second_place(user=admin, drive=other)
    erase()
    assert (
        "until Mar 18, 2030" in signed_in(admin).get(reverse("audit-child", args=[child.pk])).text
    )
    places = [own_folder / "backups", other / folder.name, folder]
    assert all(child.pk in erased.read(each) for each in places)

    look(days=13)
    assert [days_in(each) for each in places] == [
        ["0304", "0304", "0317"],
        ["0304", "0317"],
        ["0304"],
    ]
    look(days=14)
    assert [days_in(each) for each in places] == [["0317", "0318"], ["0317", "0318"], []]


def test_the_only_backups_wait_for_a_newer_one(child, folder, erase, clock):
    erase()
    clock(days=20)
    expiry.tidy()
    assert days_in(folder) == ["0304"]


def test_after_a_restore_her_stick_still_expires_and_keeps_a_child_erased(
    child, admin, folder, stick, look, signed_in
):
    erased.add(folder, {child.pk: timezone.now()})
    services.update_status(second_place="")  # as a restore leaves it
    look(days=14)
    assert days_in(folder) == []

    signed_in(admin).post(URL, {"drive": stick, "old_password": build.PASSWORD})
    assert "1 erased child, now erased again" in Job.objects.get().message
    assert not Client.objects.exists()
    [copy] = folder.glob("*.age")
    key = BackupStatus.load().recovery_key
    assert opened(copy.read_bytes(), key).header["rows"]["therapy_client"] == 0


def test_a_database_that_was_set_aside_expires_too(child, erase, look, own_folder):
    (own_folder / "old.sqlite3").touch()
    retention.set_aside(own_folder / "old.sqlite3")
    erase()
    look(days=13)
    assert list(own_folder.glob("backups/set-aside-*"))
    look(days=14)
    assert not list(own_folder.glob("backups/set-aside-*"))


def test_setting_up_afresh_does_not_replace_that_mornings_backup(clock, look, own_folder, request):
    (own_folder / "backups").mkdir()
    (morning := own_folder / "backups" / "daily-20300304T150000Z.backup").touch()
    clock()
    request.getfixturevalue("child")
    assert AuditEvent.objects.exists()
    assert look(minutes=1)
    assert morning.exists()


def test_the_backup_at_shutdown_waits_for_the_hourly_one(monkeypatch):
    steps, second = [], threading.Thread(target=automatic.back_up_daily)

    def back_up():
        steps.append("begun")
        if len(steps) == 1:
            second.start()
            second.join(0.1)
        steps.append("ended")

    monkeypatch.setattr(automatic, "_back_up_in_both_places", back_up)
    automatic.back_up_daily()
    second.join()
    assert steps == ["begun", "ended"] * 2


def test_the_only_drive_is_not_chosen_for_her_as_it_may_be_inside(signed_in, admin, stick):
    page = signed_in(admin).get(URL)
    assert [each.data["selected"] for each in page.context["form"]["drive"]] == [False]
    assert "a second drive inside this computer" in page.text
