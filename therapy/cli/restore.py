import argparse
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import UUID

from therapy import files
from therapy.backup import drives, erased, policy
from therapy.backup.errors import BackupError, explain
from therapy.cli.backup import ask_for_passphrase
from therapy.cli.errors import BadInput
from therapy.cli.progress_bar import terminal_progress
from therapy.cli.startup import start_django
from therapy.config import data_folder

if TYPE_CHECKING:
    from therapy.backup.container import Backup

HELP = "Return a backup to an empty data folder, or to an empty database at DATABASE_URL."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a backup, encrypted or not")
    parser.add_argument(
        "--beside",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="a folder of automatic backups elsewhere; the children it lists as erased stay erased",
    )


def run(args: argparse.Namespace) -> None:
    from django.db import DatabaseError

    from therapy.backup.container import Backup

    folder = data_folder.locate(args.data_dir)
    try:
        children = _erased_near(Path(args.file), folder, args.beside)
        with ExitStack() as stack, terminal_progress():
            try:
                file = stack.enter_context(Path(args.file).open("rb"))
                backup = Backup(file, lambda: ask_for_passphrase(is_new=False))
            except OSError as error:
                raise BackupError(f"cannot read the file: {explain(error)}") from error
            place, left_out = _restore(backup, Path(args.file), folder, children)
    except (BackupError, OSError, DatabaseError, sqlite3.Error) as error:
        raise BadInput(f"nothing was restored from {args.file}: {explain(error)}") from error
    made = str(backup.header.get("made_at"))[:16].replace("T", " ")
    print(f"Restored the backup of {made} UTC to {place}.")
    if left_out:
        print(f"Children left out, because they were erased after it was made: {left_out}.")


def _restore(backup: "Backup", source: Path, folder: Path, children: set[UUID]) -> tuple[str, int]:
    """Django starts in a scratch folder, so that a refusal leaves nothing in the real one."""
    erase_again = partial(_erase_again, children)
    if os.environ.get("DATABASE_URL"):
        with _django_in_scratch(None):
            from therapy.backup.restoring import into_postgresql

            left_out = into_postgresql(backup=backup, erase_again=erase_again)
        return "the database at DATABASE_URL", left_out

    _refuse_other_files(folder, source)
    with _kept_only_if_filled(folder), _django_in_scratch(folder):
        from therapy.backup.restoring import into_sqlite

        target = folder / data_folder.DATABASE
        left_out = into_sqlite(backup=backup, target=target, erase_again=erase_again)
    data_folder.create(folder)
    return str(folder), left_out


def _erased_near(source: Path, folder: Path, named: list[Path]) -> set[UUID]:
    """Ids are random, so another clinic's list on the same drive does no harm."""
    children = set(erased.read(source.resolve().parent))
    for other in named:
        if not other.is_dir():
            raise BackupError(f"--beside names {other}, which is not a folder")
        children.update(erased.read(other))
    # The target is usually a new folder, and the backups are still in the usual one.
    usual = data_folder.locate() / policy.FOLDER
    for other in (usual, *policy.own_folders(folder), *drives.backup_folders(*named)):
        with suppress(OSError):
            children.update(erased.read(other))
    return children


def _erase_again(children: set[UUID]) -> int:
    from therapy.erasure.services import erase_again

    return erase_again(children)


def _refuse_other_files(folder: Path, source: Path) -> None:
    """A folder that Deftdeck has used is judged by its records."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise BackupError(f"the data folder {folder} is a file, not a folder")
    names = {path.name for path in folder.iterdir() if path.resolve() != source.resolve()}
    others = sorted(name for name in names - {"backups", "lost+found"} if name[0] != ".")
    if others and not names & {data_folder.DATABASE, data_folder.SECRET_KEY}:
        raise BackupError(f"{folder} is not empty: it holds {others[0]}")


@contextmanager
def _kept_only_if_filled(folder: Path) -> Iterator[None]:
    new = [each for each in (folder, *folder.parents) if not each.exists()]
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield
    except BaseException:
        for each in new:
            with suppress(OSError):
                each.rmdir()
        raise


@contextmanager
def _django_in_scratch(parent: Path | None) -> Iterator[None]:
    from django.db import connections

    with tempfile.TemporaryDirectory(dir=parent, prefix=files.DRAFT) as scratch:
        start_django(Path(scratch))
        try:
            yield
        finally:
            connections.close_all()
