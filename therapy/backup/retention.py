"""The automatic backups in a folder: what they are called, and which of them are kept."""

import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from django.utils import timezone

from therapy.backup import policy

DAILY, BEFORE_UPGRADE, SET_ASIDE = "daily", "before-upgrade", "set-aside"
_NAME = re.compile(
    rf"({DAILY}|{BEFORE_UPGRADE}(?:-\d{{4}})?|{SET_ASIDE})-(\d{{8}}T\d{{6}}Z)"
    r"\.(backup(\.age)?|sqlite3(-wal|-shm|-journal)?)"
)
_STAMP = "%Y%m%dT%H%M%SZ"


@dataclass(frozen=True, order=True)
class Copy:
    # Just before its snapshot, so it holds nobody who was erased earlier.
    begun_at: datetime
    kind: str
    path: Path


def new_path(folder: Path, kind: str, passphrase: str) -> Path:
    return folder / f"{kind}-{timezone.now().strftime(_STAMP)}{policy.suffix(passphrase)}"


def set_aside(database: Path) -> None:
    """Nothing may have it open. Among the backups, it goes when an erased child is due to."""
    folder = database.with_name(policy.FOLDER)
    folder.mkdir(mode=0o700, exist_ok=True)
    name = f"{SET_ASIDE}-{datetime.now(UTC).strftime(_STAMP)}.sqlite3"
    for ending in ("", "-wal", "-shm", "-journal"):
        with suppress(FileNotFoundError):
            Path(f"{database}{ending}").rename(folder / f"{name}{ending}")


def copies_in(folder: Path) -> list[Copy]:
    """Newest first. A file that someone has renamed is theirs, and is left alone."""
    copies = []
    for path in folder.iterdir():
        if name := _NAME.fullmatch(path.name):
            with suppress(ValueError):
                begun_at = datetime.strptime(name[2], _STAMP).replace(tzinfo=UTC)
                copies.append(Copy(begun_at, name[1], path))
    return sorted(copies, reverse=True)


def thin(newest: Path, kinds: str, *, group: Callable[[Copy], Hashable], keep: int) -> None:
    """Keeps the latest of each of the last `keep` groups, and `newest` whatever the clock says."""
    copies = [each for each in copies_in(newest.parent) if re.fullmatch(kinds, each.kind)]
    latest = {group(each): newest for each in copies if each.path == newest}
    for each in copies:
        if len(latest) < keep:
            latest.setdefault(group(each), each.path)
        if each.path not in latest.values():
            each.path.unlink(missing_ok=True)
