"""How automatic backups are kept, from the environment."""

import os
import re
from datetime import timedelta
from pathlib import Path

from therapy.backup.errors import BackupError

PASSPHRASE_VARIABLE = "DEFTDECK_BACKUP_PASSPHRASE"
SHORTEST_PASSPHRASE = 12
KEPT_BEFORE_UPGRADES = 3
KEPT_AFTER_ERASURE = timedelta(days=14)
FOLDER = "backups"


def passphrase() -> str:
    return os.environ.get(PASSPHRASE_VARIABLE, "")


def chosen_folder() -> Path | None:
    named = os.environ.get("DEFTDECK_BACKUP_DIR")
    return Path(named).expanduser().resolve() if named else None


def is_folder_chosen() -> bool:
    """Touches no drive."""
    return bool(os.environ.get("DEFTDECK_BACKUP_DIR"))


def own_folders(data_folder: Path) -> list[Path]:
    return list(filter(None, (data_folder / FOLDER, chosen_folder())))


def dailies_kept() -> int:
    """Zero turns the daily backup off."""
    text = os.environ.get("DEFTDECK_BACKUP_KEEP") or "14"
    if not re.fullmatch(r"[0-9]{1,5}", text):
        raise BackupError(f"DEFTDECK_BACKUP_KEEP is {text!r}, which is not a whole number")
    return int(text)


def suffix(passphrase: str) -> str:
    return ".backup.age" if passphrase else ".backup"
