"""Restores a backup into the empty database of a running server."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import connections
from django.http import HttpRequest

from therapy.accounts import setup_code
from therapy.accounts.models import User
from therapy.backup import drives, policy, retention, services
from therapy.backup.container import Backup
from therapy.backup.errors import BackupError

_COMMAND = "import sys; from therapy.cli import main; sys.exit(main())"
_GAVE_CODE = "gave_setup_code"


def is_allowed(request: HttpRequest) -> bool:
    is_trusted = not setup_code.is_needed(request) or _GAVE_CODE in request.session
    return is_trusted and not User.objects.exists()


def allow(request: HttpRequest) -> None:
    request.session.cycle_key()
    request.session[_GAVE_CODE] = True


def backups_found(also_in: Path | None = None) -> list[retention.Copy]:
    """Newest first."""
    named = [also_in] if also_in else []
    folders = {*named, *policy.own_folders(settings.DATA_DIR), *drives.backup_folders(*named)}
    copies: list[retention.Copy] = []
    for folder in folders:
        with suppress(OSError):
            copies += retention.copies_in(folder)
    return sorted(copies, reverse=True)


def restore(*, path: Path, passphrase: str) -> None:
    """By the command, which builds the records aside and so changes nothing if it fails."""

    def given() -> str:
        if not passphrase:
            raise BackupError("this backup is encrypted, so it needs the key on its recovery sheet")
        return passphrase

    with services.explained("cannot read the file"), path.open("rb") as file:
        Backup(file, given)
    connections.close_all()
    arguments = ["restore", str(path), "--data-dir", str(settings.DATA_DIR)]
    done = subprocess.run(
        [sys.executable, "-P", "-c", _COMMAND, *arguments],
        env=os.environ | {policy.PASSPHRASE_VARIABLE: passphrase, "PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        _before, is_explained, cause = done.stderr.rpartition(f"{path}: ")
        stopped = f"the restore stopped early, with the code {done.returncode}"
        raise BackupError(cause.strip() if is_explained else stopped)
