"""The folder, outside the checkout, that holds the database and the secret key."""

import os
import secrets
import tempfile
from pathlib import Path

from platformdirs import user_data_path

DATA_DIR_VARIABLE = "DEFTDECK_DATA_DIR"


def locate(chosen: str | None = None, *, demo: bool = False) -> Path:
    """The demo has a default of its own, so that it never meets real records by accident."""
    named = chosen or os.environ.get(DATA_DIR_VARIABLE)
    if named:
        return Path(named).expanduser().resolve()
    return user_data_path("deftdeck-demo" if demo else "deftdeck", appauthor=False)


def create(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def database_file(folder: Path) -> Path:
    """Made here, because SQLite would make it readable by every user of the machine."""
    path = folder / "deftdeck.sqlite3"
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(folder: Path) -> str:
    if from_environment := os.environ.get("DEFTDECK_SECRET_KEY"):
        return from_environment
    path = folder / "secret-key"
    if not path.exists() or not path.stat().st_size:
        # Written aside and moved in, so that a crash never leaves half a key.
        handle, draft = tempfile.mkstemp(dir=folder)
        with os.fdopen(handle, "w") as file:
            file.write(secrets.token_urlsafe(50))
        Path(draft).replace(path)
    return path.read_text().strip()
