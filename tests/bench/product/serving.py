"""A real server, and a signed-in tablet that talks to it. Linux only: it reads /proc."""

import gzip
import json
import os
import re
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import connection
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.commands import environment

_TOKEN = "b" * 32


class Server(NamedTuple):
    port: int
    pid: int

    def megabytes(self):
        """What its largest process holds now."""
        found = subprocess.run(["pgrep", "-P", str(self.pid)], capture_output=True, text=True)
        states = (Path(f"/proc/{pid}/status") for pid in [self.pid, *found.stdout.split()])
        return max(int(re.search(r"VmRSS:\s+(\d+)", each.read_text())[1]) for each in states) / 1000


@contextmanager
def serving(workers=1):
    """Serves the data folder that this process has open."""
    connection.close()
    variables = {name: os.environ[name] for name in os.environ.keys() & {"DATABASE_URL"}}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--port", port, "--workers", workers, "--data-dir", settings.DATA_DIR]
    command = [sys.executable, "-m", "tests.bench.product.floor", "serve", *map(str, options)]
    with subprocess.Popen(command, env=environment(**variables), stdout=subprocess.DEVNULL) as ran:
        try:
            while ran.poll() is None and not _listens(port):
                time.sleep(0.1)
            yield Server(port, ran.pid)
        finally:
            ran.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _unpacked(response, content):
    return gzip.decompress(content) if response.headers["Content-Encoding"] == "gzip" else content


class Tablet:
    def __init__(self, server, user):
        browser = Client()
        browser.force_login(user)
        sign_in = browser.cookies[settings.SESSION_COOKIE_NAME].value
        self.user, self.connection = user, HTTPConnection("127.0.0.1", server.port, timeout=120)
        self.headers = {
            "Cookie": f"{settings.SESSION_COOKIE_NAME}={sign_in}; csrftoken={_TOKEN}",
            "X-CSRFToken": _TOKEN,
            "Accept-Encoding": "gzip",
        }

    def send(self, path, body=None, headers=None):
        """The response, and its content as it was sent."""
        method = "GET" if body is None else "POST"
        try:
            self.connection.request(method, path, body, self.headers | (headers or {}))
            response = self.connection.getresponse()
            return response, response.read()
        except OSError:
            self.connection.close()  # the next request opens another
            raise

    def follow(self, path, body=None, headers=None):
        """The address and the text of the page that any redirects lead to."""
        response, content = self.send(path, body, headers)
        if response.status == 302:
            return self.follow(response.headers["Location"])
        assert response.status == 200, (path, response.status)
        return path, _unpacked(response, content).decode()

    def submit(self, path, fields):
        self.connection.close()  # the server may have dropped it while it was idle
        body = encode_multipart(BOUNDARY, fields)
        return self.follow(path, body, {"Content-Type": MULTIPART_CONTENT})

    def ask(self, path, body=None, kind="application/json", expect=200):
        """The milliseconds until the whole answer has come, and the answer."""
        began = time.perf_counter()
        response, content = self.send(path, body and body.encode(), body and {"Content-Type": kind})
        taken = 1000 * (time.perf_counter() - began)
        assert response.status == expect, (path, response.status, response.headers.get("Location"))
        return taken, _unpacked(response, content)

    def tap(self, visit, goal):
        """The milliseconds until the tap is saved, and its id."""
        now, target = int(time.time() * 1000), {"goal": str(goal.pk)}
        entry = {"id": str(uuid.uuid4()), "at": now, "type": "tap", "kind": "success"}
        entry |= {"participant": str(visit.pk), "target": target}
        batch = {"user": str(self.user.pk), "sent_at": now, "entries": [entry]}
        taken, answer = self.ask("/sync/", json.dumps(batch))
        assert json.loads(answer)["answers"][0]["status"] == "saved", answer
        return taken, entry["id"]
