"""Files that only their owner can read, and that are whole or absent."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO

# A commit ends by deleting the rollback journal. Only EXTRA waits for that to reach the disk, and
# macOS empties the drive's own cache only with fullfsync.
DURABLE_SQLITE = "PRAGMA synchronous=EXTRA; PRAGMA fullfsync=ON"
DRAFT = ".deftdeck-draft-"
_TEMPORARY = ".temporary"
_ABANDONED_AFTER = 12 * 60 * 60


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    handle, name = tempfile.mkstemp(dir=folder, prefix=DRAFT)
    os.close(handle)
    try:
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


def write_whole(path: Path, pieces: Iterable[bytes]) -> None:
    with replacing(path) as file:
        file.writelines(pieces)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes that name only once it is whole."""
    with draft_in(path.parent) as draft:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    # The new name must be on disk too, before any older backup goes. Not every system can say.
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def keep_temporary_files_in(data_folder: Path) -> None:
    """For this process. They hold records: an export, or a snapshot of the database."""
    folder = data_folder / _TEMPORARY
    sweep_drafts(data_folder)
    with suppress(OSError):  # on a full disk the records must still open
        folder.mkdir(mode=0o700, exist_ok=True)
        tempfile.tempdir = str(folder)
        with closing(sqlite3.connect(":memory:")) as any_database:
            quoted = str(folder).replace("'", "''")
            with suppress(sqlite3.OperationalError):  # it cannot be written to
                any_database.execute(f"PRAGMA temp_store_directory = '{quoted}'")


def sweep_drafts(folder: Path, *, older_than: float = _ABANDONED_AFTER) -> None:
    """A killed process leaves its drafts and temporary files, and they hold records."""
    for draft in (*folder.glob(f"{DRAFT}*"), *folder.glob(f"{_TEMPORARY}/*")):
        with suppress(OSError):
            if not older_than or time.time() - draft.stat().st_mtime > older_than:
                (shutil.rmtree if draft.is_dir() else os.unlink)(draft)
