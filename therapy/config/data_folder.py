"""The folder, outside the checkout, that holds the database and the secret key."""

import os
import secrets
import stat
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from therapy.files import draft_in

DATA_DIR_VARIABLE = "DEFTDECK_DATA_DIR"
DATABASE, SECRET_KEY = "deftdeck.sqlite3", "secret-key"


def locate(chosen: str | None = None, *, demo: bool = False) -> Path:
    """The demo has a default of its own, so that it never meets real records by accident."""
    named = chosen or os.environ.get(DATA_DIR_VARIABLE)
    if named:
        return Path(named).expanduser().resolve()
    return user_data_path("deftdeck-demo" if demo else "deftdeck", appauthor=False)


def create(folder: Path) -> None:
    """Makes it private, also when it was there before, or its files were copied in."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for path in (folder, folder / DATABASE, folder / SECRET_KEY):
        # A mounted volume may be another user's, and a sticky folder such as /tmp is everyone's.
        with suppress(OSError):
            mode = path.stat().st_mode
            if mode & 0o077 and not mode & stat.S_ISVTX:
                path.chmod(mode & 0o700)


def database_file(folder: Path) -> Path:
    """Made here, because SQLite would make it readable by every user of the machine."""
    path = folder / DATABASE
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(folder: Path) -> str:
    if from_environment := os.environ.get("DEFTDECK_SECRET_KEY"):
        return from_environment
    path = folder / SECRET_KEY
    if not path.exists() or not path.stat().st_size:
        # Written aside and moved in, so that a crash never leaves half a key.
        with draft_in(folder) as draft:
            draft.write_text(secrets.token_urlsafe(50))
            _place_key(draft, path)
    return path.read_text().strip()


def _place_key(draft: Path, path: Path) -> None:
    """Of two servers that start at once, the first one's key stands."""
    try:
        os.link(draft, path)
    except OSError:  # it exists, or this file system has no links
        if not path.exists() or not path.stat().st_size:
            draft.replace(path)
