import os
import stat
from datetime import timedelta

import pytest
from django.utils import timezone

from tests import build
from tests.backup.clock import NOON
from tests.backup.contents import opened
from therapy import files
from therapy.accounts.models import Clinic
from therapy.audit import services as audit
from therapy.backup import policy, timing
from therapy.backup.errors import BackupError


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_one_for_each_of_the_clinics_days_whenever_the_machine_is_awake(look, admin, own_folder):
    hours = [0, 1, 11.9, 12.1, 20, 24 * 5 - 3]
    assert [look(hours=each) for each in hours] == [True, False, False, True, False, True]
    folder = own_folder / "backups"
    assert len(names(folder)) == 3
    assert not any(
        stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, *folder.iterdir())
    )


def test_a_day_of_work_is_backed_up_hourly_and_at_shutdown(look, clock, owner, child, own_folder):
    assert look()
    clock(minutes=10)
    audit.record(owner, "client.edit", child.pk)
    assert [look(minutes=30), look(minutes=60), look(hours=3)] == [False, True, False]
    clock(hours=3)
    timing.back_up_at_shutdown()
    assert names(own_folder / "backups") == ["daily-20300304T180000Z.backup"]

    build.running_visit(owner, child)
    assert [look(hours=4), look(hours=5)] == [True, True]  # its taps are in no audit event yet
    clock(hours=5, minutes=1)
    timing.back_up_at_shutdown()
    assert names(own_folder / "backups") == ["daily-20300304T220100Z.backup"]


def test_what_a_restore_brings_back_does_not_replace_that_days_backup(
    look, clock, admin, own_folder
):
    look()
    clock(minutes=30)
    audit.record(None, "backup.restore")
    look(hours=1)
    assert len(names(own_folder / "backups")) == 2


def test_one_worker_claims_it_and_a_killed_one_is_tried_again(transactional_db, admin, monkeypatch):
    claims = []
    for minutes in (0, 0, 59, 61):
        monkeypatch.setattr(timezone, "now", lambda later=minutes: NOON + timedelta(minutes=later))
        claims.append(timing.claim())
    assert claims == [True, False, False, True]


def test_rotation_removes_only_its_own_oldest(look, admin, tmp_path, monkeypatch):
    folder = tmp_path / "drive"
    folder.mkdir()
    others = ["before-upgrade-20200101T000000Z.backup", "daily-notes.backup"]
    for name in [*others, "daily-20200101T000000Z.backup", f"{files.DRAFT}abandoned"]:
        (folder / name).touch()
        os.utime(folder / name, (0, 0))
    monkeypatch.setenv("DEFTDECK_BACKUP_DIR", str(folder))
    monkeypatch.setenv("DEFTDECK_BACKUP_KEEP", "2")
    monkeypatch.setenv("DEFTDECK_BACKUP_PASSPHRASE", "a passphrase")
    for day in range(3):
        look(days=day)
    kept = ["daily-20300305T170000Z.backup.age", "daily-20300306T170000Z.backup.age"]
    assert names(folder) == sorted(others + kept)
    backup = opened((folder / kept[1]).read_bytes(), "a passphrase")
    assert backup.header["rows"]["therapy_user"] == 1


def test_an_empty_database_and_a_demo_push_out_no_real_backups(look, tmp_path, monkeypatch):
    monkeypatch.setenv("DEFTDECK_BACKUP_DIR", str(tmp_path / "drive"))
    assert not look()
    Clinic.objects.create(is_demo=True)
    assert look()
    assert not (tmp_path / "drive").exists()


def test_it_can_be_turned_off_but_not_by_a_typing_error(look, admin, monkeypatch):
    monkeypatch.setenv("DEFTDECK_BACKUP_KEEP", "0")
    assert not look()
    monkeypatch.setenv("DEFTDECK_BACKUP_KEEP", "ten")
    with pytest.raises(BackupError, match="DEFTDECK_BACKUP_KEEP"):
        policy.dailies_kept()


def test_the_admin_sees_the_last_success_and_why_one_failed(look, admin, signed_in, monkeypatch):
    def page():
        return signed_in(admin).get("/clinic/").text

    assert "No backup has been made yet" in page()
    look(days=-3000)
    assert "daily-20211216T170000Z.backup" in page()
    assert "More than two days ago" in page()

    monkeypatch.setenv("DEFTDECK_BACKUP_DIR", "/no/such/drive")
    with pytest.raises(BackupError):
        look()
    assert "failed: cannot use the folder /no/such/drive: no such file or directory" in page()
    assert "daily-20211216T170000Z.backup" in page()

    monkeypatch.delenv("DEFTDECK_BACKUP_DIR")
    assert [look(minutes=30), look(minutes=61)] == [False, True]
    assert "failed:" not in page()
    assert "More than two days ago" not in page()
