"""Makes the automatic backups: the day's, its copy in the second place, and one before upgrades."""

from pathlib import Path

from django.conf import settings
from django.db import connections, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from filelock import FileLock

from therapy import files
from therapy.accounts.models import Clinic, User
from therapy.audit import services as audit
from therapy.audit.models import AuditEvent
from therapy.backup import expiry, places, policy, retention, services
from therapy.backup.container import Backup
from therapy.backup.errors import BackupError
from therapy.backup.models import ABSENT, BackupStatus


def back_up_daily() -> None:
    """One at a time: the hourly one outlives its server, and would thin out the one at shutdown."""
    with FileLock(settings.DATA_DIR / ".backup-lock"):
        _back_up_in_both_places()


def _back_up_in_both_places() -> None:
    """Either is tried whatever happens to the other."""
    files.sweep_drafts(settings.DATA_DIR)
    try:
        path = _write_in_first_place(retention.DAILY)
        _keep_one_a_day(path)
    except BackupError as error:
        services.update_status(daily_failure=str(error))
        raise
    else:
        with transaction.atomic():
            services.note_file(path=path, passphrase=policy.passphrase())
            services.update_status(daily_succeeded_at=timezone.now(), daily_failure="")
    finally:
        _copy_to_second_place()
        expiry.tidy()


def back_up_before_migration() -> Path:
    """Loads no model: the tables are still an earlier release's."""
    # One for each state of the tables, so that an upgrade that keeps failing halfway does not
    # push out the backup from before it began.
    state = len(MigrationRecorder(connections["default"]).applied_migrations())
    path = _write_in_first_place(f"{retention.BEFORE_UPGRADE}-{state:04}")
    kinds, keep = rf"{retention.BEFORE_UPGRADE}-\d+", policy.KEPT_BEFORE_UPGRADES
    with services.explained(f"cannot use the folder {path.parent}"):
        retention.thin(path, kinds, group=lambda copy: copy.kind, keep=keep)
    return path


def choose_second_place(*, user: User, drive: Path) -> None:
    """It is chosen only once a backup has been written there and read back."""
    key = services.recovery_key()
    folder = places.folder_in(drive, key)
    with services.explained(f"cannot use the folder {folder}"):
        folder.mkdir(exist_ok=True)
        path = _write(folder, retention.DAILY, key)
        with path.open("rb") as file:
            Backup(file, lambda: key)
    _keep_one_a_day(path)
    with transaction.atomic():
        status = BackupStatus.load()
        services.update_status(
            second_place=str(folder),
            former_places=sorted({*status.former_places, status.second_place} - {"", str(folder)}),
            second_copied_at=timezone.now(),
            second_failure="",
        )
        services.note_file(path=path, passphrase=key)
        audit.record(user, "backup.place", folder=str(folder))
    expiry.tidy()


def _copy_to_second_place() -> None:
    status = BackupStatus.load()
    if not status.second_place:
        return
    try:
        if not (folder := places.second(status)):
            raise BackupError(ABSENT)
        _keep_one_a_day(_write(folder, retention.DAILY, status.recovery_key))
    except BackupError as error:
        services.update_status(second_failure=str(error))
    else:
        services.update_status(second_copied_at=timezone.now(), second_failure="")


def _write_in_first_place(kind: str) -> Path:
    folder = places.first()
    with services.explained(f"cannot use the folder {folder}"):
        folder.mkdir(mode=0o700, exist_ok=True)  # no parents: they may be a drive that is absent
    return _write(folder, kind, policy.passphrase())


def _write(folder: Path, kind: str, passphrase: str) -> Path:
    with services.explained(f"cannot use the folder {folder}"):
        files.sweep_drafts(folder)
    path = retention.new_path(folder, kind, passphrase)
    services.write_backup(path=path, passphrase=passphrase)
    return path


def _keep_one_a_day(newest: Path) -> None:
    """A restore or a fresh set-up begins a new day, or it would replace that morning's work."""
    clinic = Clinic.load()
    moments = AuditEvent.objects.order_by("sequence").values_list("at", flat=True)
    # To the second, as a file's name is.
    set_up = [at.replace(microsecond=0) for at in moments[:1]]
    restores = list(moments.filter(action="backup.restore"))

    def day_of(copy: retention.Copy) -> object:
        is_ours = all(at <= copy.begun_at for at in set_up)
        return clinic.date_of(copy.begun_at), is_ours, sum(at < copy.begun_at for at in restores)

    with services.explained(f"cannot use the folder {newest.parent}"):
        retention.thin(newest, retention.DAILY, group=day_of, keep=policy.dailies_kept())
