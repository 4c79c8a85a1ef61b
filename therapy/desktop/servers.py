"""A `deftdeck serve` that the window starts, watches and stops."""

import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from therapy.config import running

_REFUSAL = "deftdeck serve: "
_LONGEST_LOG = 1024 * 1024


def command(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "therapy.cli", *arguments]


def launch(arguments: list[str], variables: dict[str, str], **pipes: Any) -> subprocess.Popen[Any]:
    """Away from this terminal, if there is one, and with no console of its own to show."""
    python, *rest = command(*arguments)
    flags = 0
    if sys.platform == "win32":
        # The firewall knows a program by its path, so every server is python.exe, never pythonw.
        python, flags = str(Path(python).with_name("python.exe")), subprocess.CREATE_NO_WINDOW
    return subprocess.Popen(
        [python, "-X", "utf8", *rest],
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
        **pipes,
    )


def sentence(refusal: str) -> str:
    return f"{refusal[:1].upper()}{refusal[1:].rstrip('.')}."


class Server:
    def __init__(self, folder: Path, name: str) -> None:
        self.facts: dict[str, Any] = {}  # what it published; empty until it answers
        self.problem = ""
        self._folder, self._name = folder, name
        self._running = running.Running(folder, name)
        self._log = folder / running.FOLDER / f"{name}.log"
        self._process: subprocess.Popen[str] | None = None
        self._reader: threading.Thread | None = None
        self._refusal = ""

    def keep_running(self, flags: list[str]) -> None:
        """One that is already running will do. After a failure it waits for `problem` to clear."""
        if self._process and self._process.poll() is not None:
            self._note_the_end()
        if not (self._process or self._running.is_running()):
            self.facts = {}
            if not self.problem:
                self._start(flags)
        elif not self.facts and (facts := self._running.facts()) and _answers(facts):
            self.facts = facts

    def stop(self) -> None:
        self.facts = {}
        self._running.stop()
        # One that is still starting has no lock yet.
        while self._process and self._process.poll() is None:
            self._running.stop()
        self._process, self.problem = None, ""

    def _start(self, flags: list[str]) -> None:
        self._refusal = ""
        self._process = launch(
            ["serve", *flags, "--data-dir", str(self._folder)],
            os.environ | {running.APP_VARIABLE: self._name},
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        self._reader = threading.Thread(target=self._read, args=[self._process.stderr], daemon=True)
        self._reader.start()

    def _read(self, errors: IO[str]) -> None:
        with errors:
            for line in errors:
                if line.startswith(_REFUSAL):
                    self._refusal = line.removeprefix(_REFUSAL).strip()
                with suppress(OSError):  # on a full disk the server must still be heard
                    is_long = self._log.exists() and self._log.stat().st_size > _LONGEST_LOG
                    with self._log.open("w" if is_long else "a", encoding="utf-8") as log:
                        log.write(line)

    def _note_the_end(self) -> None:
        assert self._process
        assert self._reader
        self._reader.join(5)
        if self._refusal:
            self.problem = sentence(self._refusal)
        elif self._process.returncode:
            self.problem = f"It stopped unexpectedly. Whoever helps you can read why in {self._log}"
        self._process, self.facts = None, {}


def _answers(facts: dict[str, Any]) -> bool:
    from therapy.tablets import addresses

    url, serving = urlsplit(facts["url"]), facts["serving"]
    host = addresses.from_here(serving["listening"]) if serving else url.hostname
    try:
        socket.create_connection((host, url.port), timeout=1).close()
    except OSError:
        return False
    return True
