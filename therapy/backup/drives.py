"""The sticks and network drives that this computer can see."""

import os
import string
from contextlib import suppress
from pathlib import Path

FOLDER = "Deftdeck backups"
_MOUNTS = ("Volumes/*", "media/*", "media/*/*", "run/media/*/*", "mnt/*")


def found() -> list[Path]:
    if os.name == "nt":
        roots = [Path(f"{letter}:/") for letter in string.ascii_uppercase]
    else:
        roots = [each for pattern in _MOUNTS for each in sorted(Path("/").glob(pattern))]
    return [root for root in roots if is_folder(root) and os.path.ismount(root)]


def is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:  # such as a card reader with no card, or a drive that is another user's
        return False


def is_apart(folder: Path, data_folder: Path) -> bool:
    """False too for the empty folder that an unplugged drive may leave on this computer's disk."""
    try:
        return folder.is_dir() and folder.stat().st_dev != data_folder.stat().st_dev
    except OSError:
        return False


def backup_folders(*others: Path) -> list[Path]:
    """Any installation's, at the top of a drive or of one of the `others`."""
    folders: list[Path] = []
    for root in (*others, *found()):
        with suppress(OSError):
            folders += sorted(root.glob(f"{FOLDER} *"))
    return folders
