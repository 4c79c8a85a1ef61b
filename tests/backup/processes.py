"""The real command and server, on the database that the test itself reads through Django."""

import http.client
import json
import os
import signal
import socket
import subprocess
import time
from contextlib import closing, suppress
from urllib.parse import urlsplit

from django.conf import settings
from django.db import connection

from tests import databases
from tests.commands import COMMAND, environment


def on_this_database(folder):
    """The environment in which `folder` stands for the test's own database."""
    folder.mkdir(exist_ok=True)
    name = connection.settings_dict["NAME"]
    if connection.vendor == "postgresql":
        return {"DATABASE_URL": urlsplit(databases.POSTGRESQL)._replace(path=f"/{name}").geturl()}
    if not (link := folder / "deftdeck.sqlite3").exists():
        link.symlink_to(name)
    return {"DATABASE_URL": "", "DEFTDECK_SECRET_KEY": settings.SECRET_KEY}


class Server:
    def __init__(self, folder, *flags, **variables):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._process = subprocess.Popen(
            [*COMMAND, "serve", "--port", str(self.port), *flags, "--data-dir", str(folder)],
            env=environment(**on_this_database(folder), **variables),
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )

    def wait_until_ready(self):
        while self._process.poll() is None:
            with suppress(OSError):
                return self.ask("GET", "/healthz")
            time.sleep(0.05)
        raise AssertionError("the server stopped")

    def ask(self, method, path, body=None, headers=()):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as link:
            link.request(method, path, body and json.dumps(body), dict(headers))
            response = link.getresponse()
            return response.status, response.read()

    def kill(self):
        """With its workers, and no chance to tidy up."""
        if self._process.returncode is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()


def headers_of(browser):
    token = "x" * 32
    cookies = [f"{name}={morsel.value}" for name, morsel in browser.cookies.items()]
    return {
        "Cookie": "; ".join([*cookies, f"csrftoken={token}"]),
        "X-CSRFToken": token,
        "Content-Type": "application/json",
        "Accept": "application/json",
    }
