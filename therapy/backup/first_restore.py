"""Restores a backup into the empty database of a running server."""

import gzip
import json
import os
import subprocess
import sys
import zlib
from collections.abc import Iterable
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

_GAVE_CODE = "gave_setup_code"
_LONGEST_HEADER = 1024 * 1024


def is_allowed(request: HttpRequest) -> bool:
    is_trusted = not setup_code.is_needed(request) or _GAVE_CODE in request.session
    return is_trusted and not User.objects.exists()


def allow(request: HttpRequest) -> None:
    request.session.cycle_key()
    request.session[_GAVE_CODE] = True


def backups_found(also_in: Path | None = None) -> list[retention.Copy]:
    """Newest first, but those of a set-up that she made by mistake come last."""
    named = [also_in] if also_in else []
    folders = {*named, *policy.own_folders(settings.DATA_DIR), *drives.backup_folders(*named)}
    copies: list[retention.Copy] = []
    for folder in folders:
        with suppress(OSError):
            copies += retention.copies_in(folder)
    backups = (each for each in copies if each.kind != retention.SET_ASIDE)
    return sorted(backups, key=lambda each: (_may_hold_children(each.path), each), reverse=True)


def _may_hold_children(path: Path) -> bool:
    """An encrypted or damaged one cannot say."""
    with suppress(OSError, EOFError, zlib.error, ValueError, KeyError), gzip.open(path) as file:
        return bool(json.loads(file.readline(_LONGEST_HEADER))["rows"]["therapy_client"])
    return True


def restore(*, path: Path, passphrase: str, beside: Iterable[Path]) -> None:
    """By the command, which builds the records aside and so changes nothing if it fails."""

    def given() -> str:
        if not passphrase:
            raise BackupError("this backup is encrypted, so it needs the key on its recovery sheet")
        return passphrase

    with services.explained("cannot read the file"), path.open("rb") as file:
        Backup(file, given)
    connections.close_all()
    arguments = ["restore", str(path), "--data-dir", str(settings.DATA_DIR)]
    arguments += [f"--beside={folder}" for folder in beside]
    done = subprocess.run(
        [sys.executable, "-P", "-m", "therapy.cli", *arguments],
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
