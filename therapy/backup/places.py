"""The folders that automatic backups go to: this computer's own, and the second place."""

from pathlib import Path

from django.conf import settings

from therapy.accounts.models import Clinic
from therapy.backup import drives, policy, recovery
from therapy.backup.models import BackupStatus


def default() -> Path:
    return settings.DATA_DIR / policy.FOLDER


def first() -> Path:
    # A demo's backups must never push real ones out of a shared folder. Every release has this
    # column, so it can be read before an upgrade.
    is_demo = Clinic.objects.filter(is_demo=True).exists()
    return (None if is_demo else policy.chosen_folder()) or default()


def offered() -> list[Path]:
    return [drive for drive in drives.found() if is_apart(drive)]


def is_apart(folder: Path) -> bool:
    return drives.is_apart(folder, settings.DATA_DIR)


def folder_name(key: str) -> str:
    return f"{drives.FOLDER} {recovery.label_of(key)}"


def folder_in(drive: Path, key: str) -> Path:
    """She may have chosen our folder itself."""
    return drive if drive.name == folder_name(key) else drive / folder_name(key)


def second(status: BackupStatus) -> Path | None:
    """None while it is away. Only choosing a place makes its folder, so none appears elsewhere."""
    if not status.second_place:
        return None
    if is_apart(chosen := Path(status.second_place)):
        return chosen
    return next(iter(_on_any_drive({chosen.name})), None)


def within_reach(status: BackupStatus) -> list[Path]:
    """Every folder that may hold this installation's automatic backups."""
    own = [folder for folder in (first(), default()) if drives.is_folder(folder)]
    chosen = [Path(each) for each in (status.second_place, *status.former_places) if each]
    names = {folder.name for folder in chosen}
    if status.recovery_key:  # the first copy in a place is older than the trail's entry for it
        names.add(folder_name(status.recovery_key))
    return list(dict.fromkeys([*own, *filter(is_apart, chosen), *_on_any_drive(names)]))


def _on_any_drive(names: set[str]) -> list[Path]:
    """A stick may come back under another letter, or she may take turns with two."""
    folders = (drive / name for name in sorted(names) for drive in drives.found())
    return list(filter(is_apart, folders))
