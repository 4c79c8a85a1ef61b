"""What is running on a data folder, and how another process finds it or asks it to stop.

The sign of life is a lock, which the system frees however its process ends.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from therapy.files import write_whole

FOLDER = ".running"
SERVER, TABLETS, WINDOW = "server", "tablets", "window"
# The window sets it, to SERVER or TABLETS, for each server that it starts.
APP_VARIABLE = "DEFTDECK_INTERNAL_APP"
_LOOK_SECONDS = 0.5  # another process holds the lock for an instant, to see whether it is free


class AlreadyRunning(Exception):
    pass


def under_app() -> bool:
    return APP_VARIABLE in os.environ


class Running:
    def __init__(self, data_folder: Path, name: str = SERVER) -> None:
        self._folder, self._name = data_folder / FOLDER, name

    @contextmanager
    def claim(self) -> Iterator[None]:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        lock = FileLock(self._file("lock"))
        try:
            lock.acquire(timeout=_LOOK_SECONDS)
        except Timeout as error:
            raise AlreadyRunning from error
        try:
            for left_by_a_crash in ("json", "stop"):
                self._file(left_by_a_crash).unlink(missing_ok=True)
            yield
        finally:
            lock.release()

    def is_running(self) -> bool:
        return not self.has_stopped(within=0.1)

    def has_stopped(self, *, within: float) -> bool:
        if not os.access(self._folder, os.W_OK):
            return True
        try:
            with FileLock(self._file("lock"), timeout=within, poll_interval=0.02):
                return True
        except Timeout:
            return False

    def publish(self, **facts: Any) -> None:
        write_whole(self._file("json"), [json.dumps(facts).encode()])

    def facts(self) -> dict[str, Any]:
        """Empty unless it is running, and has got as far as publishing."""
        try:
            return json.loads(self._file("json").read_bytes()) if self.is_running() else {}
        except OSError:
            return {}

    def ask(self, request: str) -> None:
        self._file(request).touch()

    def was_asked(self, request: str) -> bool:
        """True once for each time that it was."""
        try:
            self._file(request).unlink()
        except OSError:
            return False
        return True

    def stop(self, *, within: int = 300) -> bool:
        """Waits, since a backup may be under way. False if it is still running."""
        for _second in range(within):
            if not self.is_running():
                return True
            self.ask("stop")
            self.has_stopped(within=1)
        return False

    def _file(self, kind: str) -> Path:
        return self._folder / f"{self._name}.{kind}"
