"""The real `serve --lan`, on a pretend network: 127.0.0.2 is the wifi, and a file moves it.

It never listens beyond this machine.
"""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from http.client import HTTPSConnection
from pathlib import Path
from types import SimpleNamespace

from tests.commands import environment
from tests.tablets.certificates import strict_client

NAME = "deftdeck-0a1b2c.local"
ADDRESS = "127.0.0.2"


def eventually(attempt, seconds=60):
    """The first true result. A refused or cut connection counts as not yet."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := attempt():
                return result
        time.sleep(0.1)
    raise AssertionError("it never happened")


def get(server, path, *, host=NAME, headers=None):
    connection = HTTPSConnection(host, server.port)
    plain = socket.create_connection((ADDRESS, server.port), timeout=20)
    with plain, strict_client(server.authority).wrap_socket(plain, server_hostname=host) as secure:
        connection.sock = secure
        connection.request("GET", path, headers=headers or {})
        response = connection.getresponse()
        response.body = response.read()
        return response


@contextmanager
def running(folder, *flags):
    port = _two_free_ports()
    server = SimpleNamespace(
        port=port,
        authority=folder / "tls" / "ca.pem",
        address_file=folder / "address",
        terminal=folder / "terminal",
    )
    server.address_file.write_text(ADDRESS)
    command = [sys.executable, "-m", __name__, server.address_file, "serve", "--lan", *flags]
    command += ["--host", ADDRESS, "--port", port, "--data-dir", folder]
    with (
        server.terminal.open("w") as output,
        subprocess.Popen(
            list(map(str, command)),
            cwd=Path(__file__).parents[2],
            env=environment(PYTHONUTF8="1"),
            stdout=output,
            stderr=output,
        ) as process,
    ):
        try:
            eventually(lambda: process.poll() is not None or get(server, "/healthz").status == 200)
            assert process.poll() is None, server.terminal.read_text()
            yield server
        finally:
            process.terminate()


def _two_free_ports():
    for _attempt in range(50):
        with socket.create_server((ADDRESS, 0)) as first, suppress(OSError):
            port = first.getsockname()[1]
            socket.create_server((ADDRESS, port + 1)).close()
            return port
    raise AssertionError("no two neighbouring ports are free")


if __name__ == "__main__":
    from therapy import cli
    from therapy.config import server as granian
    from therapy.tablets import addresses, authority

    granian.RENEWAL_CHECK_SECONDS = 0.3
    authority._id_of = lambda _key: "0a1b2c"
    addresses.reaching = lambda _listening: Path(sys.argv[1]).read_text().split()
    addresses.is_loopback = lambda host: host in ("localhost", "127.0.0.1", "::1")
    sys.exit(cli.main(sys.argv[2:]))
