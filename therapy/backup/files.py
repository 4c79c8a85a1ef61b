"""Files that only their owner can read, and that are whole or absent."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFT = ".deftdeck-draft-"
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
    with draft_in(path.parent) as draft:
        with draft.open("wb") as file:
            file.writelines(pieces)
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
    """For this process. Libraries write records to them, as openpyxl does each sheet."""
    folder = data_folder / ".temporary"
    with suppress(OSError):  # on a full disk the records must still open
        folder.mkdir(mode=0o700, exist_ok=True)
        sweep_drafts(folder, "*")
        tempfile.tempdir = str(folder)


def sweep_drafts(folder: Path, pattern: str = f"{DRAFT}*") -> None:
    """A killed process leaves its draft, and a draft holds records."""
    for draft in folder.glob(pattern):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER:
                (shutil.rmtree if draft.is_dir() else os.unlink)(draft)
