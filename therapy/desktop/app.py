"""What the window does, apart from drawing.

There are two servers on the one data folder. This computer's browser has its own, on plain http
over loopback, so it meets no certificate warning and keeps its address when tablets are turned on.
"""

import os
import socket
import sqlite3
import subprocess
import threading
import time
import webbrowser
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from therapy.backup import retention
from therapy.backup.errors import explain
from therapy.cli import serve
from therapy.cli.startup import start_django
from therapy.config import data_folder, running
from therapy.desktop import servers

_BROWSER_PORT = 4  # above the tablets' two ports, and the demo's two
_STEP_SECONDS, _READ_SECONDS = 0.3, 3


@dataclass(frozen=True)
class View:
    url: str = ""
    problem: str = ""
    tablet_address: str | None = None  # None while off or starting; blank with no network
    tablet_details: str = ""
    tablet_problem: str = ""
    backup: str = ""
    backup_warns: bool = False
    admins: tuple[str, ...] = ()
    setup_code: str = ""
    demo_password: str | None = None
    # The first page restores only into an empty database. This one is damaged, or has no child.
    may_start_over: bool = False


class App:
    """`run` has a thread of its own. The window reads `view`, and calls what returns at once."""

    def __init__(self, folder: Path, port: int, *, is_demo: bool = False) -> None:
        self.folder, self.port, self.is_demo = folder, port, is_demo
        self.window = running.Running(folder, running.WINDOW)
        self.view = View()
        self.is_quitting = False
        self._server = servers.Server(folder, running.SERVER)
        self._tablets = servers.Server(folder, running.TABLETS)
        self._remembered = folder / ".tablets-on"
        self._variables = dict(os.environ)
        self._must_open = True
        self._must_start_over = False
        self._read_at = 0.0

    @property
    def arguments(self) -> list[str]:
        return ["app", *self._demo_flag, "--port", str(self.port), "--data-dir", str(self.folder)]

    @property
    def wants_tablets(self) -> bool:
        return self._remembered.exists()

    def want_tablets(self, is_on: bool) -> None:
        if is_on:
            self._remembered.touch()
        else:
            self._remembered.unlink(missing_ok=True)

    def open_browser(self) -> None:
        self._must_open = True

    def open_demo(self) -> None:
        variables = {name: text for name, text in self._variables.items() if name != "DATABASE_URL"}
        servers.launch(self._demo().arguments, variables, stderr=subprocess.DEVNULL)

    def try_again(self) -> None:
        self._server.problem = self._tablets.problem = ""

    def start_over(self) -> None:
        self._must_start_over = True

    def run(self) -> None:
        while not self.is_quitting:
            try:
                self.step()
            except Exception as error:  # the window must say so, and Quit must still work
                self.view = replace(self.view, problem=servers.sentence(explain(error)))
            time.sleep(_STEP_SECONDS)
        self._tablets.stop()
        self._server.stop()

    def step(self) -> None:
        if self.window.was_asked("stop"):
            self.is_quitting = True
            return
        if self.window.was_asked("demo"):
            self.open_demo()
        if self._must_start_over:
            self._must_start_over = False
            self._set_records_aside()
        self._server.keep_running([*self._demo_flag, "--port", str(self._browser_port)])
        if self._server.problem != self.view.problem:
            self.view = replace(self.view, may_start_over=self._is_damaged())
        facts = self._server.facts
        if not self.wants_tablets:
            self._tablets.stop()
        elif facts and not facts["serving"]:  # one started in a terminal may serve them itself
            self._tablets.keep_running([*self._demo_flag, "--lan", "--port", str(self.port)])
        url: str = facts.get("url", "")
        self.view = replace(
            self.view,
            url=url,
            problem=self._server.problem,
            tablet_problem=self._tablets.problem,
            # Serving tablets replaces the published one.
            demo_password=(self._tablets.facts or facts).get("demo_password"),
        )
        if url and self._must_open:
            self._must_open = False
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        if url:
            self._read_records()

    def stop_everything(self) -> bool:
        names = (running.WINDOW, running.TABLETS, running.SERVER)
        folders = (self._demo().folder, self.folder)
        return all(running.Running(folder, name).stop() for folder in folders for name in names)

    def _set_records_aside(self) -> None:
        if not self._is_damaged():
            from django.db import connections

            from therapy.desktop import status

            if status.has_children():  # one was added while the window asked her
                return
            connections.close_all()
        self.view = View()
        self._tablets.stop()
        self._server.stop()
        retention.set_aside(self.folder / data_folder.DATABASE)
        self._must_open = True

    def _is_damaged(self) -> bool:
        if not self._uses_sqlite:
            return False
        address = f"{(self.folder / data_folder.DATABASE).as_uri()}?mode=rw"
        try:
            with closing(sqlite3.connect(address, uri=True)) as database:
                return bool(database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",))
        except sqlite3.Error as error:
            return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

    @property
    def _uses_sqlite(self) -> bool:
        return not self._variables.get("DATABASE_URL")

    def _read_records(self) -> None:
        serving = self._tablets.facts.get("serving") or self._server.facts["serving"]
        is_current = bool(serving) == (self.view.tablet_address is not None)
        if is_current and time.monotonic() - self._read_at < _READ_SECONDS:
            return
        if not self._read_at:
            start_django(self.folder)
        self._read_at = time.monotonic()

        from django.db import DatabaseError, connections

        from therapy.accounts import setup_code
        from therapy.desktop import status

        address, details = status.for_tablets(serving) if serving else (None, "")
        self.view = replace(self.view, tablet_address=address, tablet_details=details)
        with suppress(DatabaseError):  # a restore may be replacing it; the pages report the rest
            words, warns = status.last_backup()
            admins = tuple(status.admins())
            code = "" if admins else setup_code.current()
            is_unused = self._uses_sqlite and bool(admins) and not status.has_children()
            self.view = replace(self.view, backup=words, backup_warns=warns, admins=admins)
            self.view = replace(self.view, setup_code=code, may_start_over=is_unused)
        connections.close_all()

    def _demo(self) -> "App":
        folder = self.folder.with_name(f"{self.folder.name}-demo")
        return App(folder, self.port + serve.DEMO_PORT - serve.PORT, is_demo=True)

    @property
    def _demo_flag(self) -> list[str]:
        return ["--demo"] if self.is_demo else []

    @cached_property
    def _browser_port(self) -> int:
        """No tablet depends on it, so any other will do when the usual one is taken."""
        try:
            probe = socket.create_server(("127.0.0.1", self.port + _BROWSER_PORT))
        except OSError:
            probe = socket.create_server(("127.0.0.1", 0))
        with probe:
            return int(probe.getsockname()[1])
