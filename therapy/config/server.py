"""The production web server."""

import ctypes
import errno
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from importlib import import_module

from granian import Granian
from granian.constants import Interfaces, SSLProtocols
from granian.log import LogLevels

from therapy.tablets.certificates import Renewal

RENEWAL_CHECK_SECONDS = 10.0
_STOP_CHECK_SECONDS, _GRACE_SECONDS = 0.3, 5
_CONSOLE_CLOSED = 2  # Windows numbers Ctrl+C and Ctrl+Break below it, and logging off above
_console_handlers: list[object] = []  # Windows holds only their addresses


class CannotListen(Exception):
    pass


class PortInUse(CannotListen):
    pass


def resolve(host: str, port: int) -> str:
    """The address to listen on, once it is known to be free.

    Granian shares ports with other Granians, so a second server would silently take half of
    the first one's requests.
    """
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, kind, _protocol, _name, address = min(found, key=lambda each: each[0])
        with socket.socket(family, kind) as probe:
            if os.name == "posix":
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(address)
    except (socket.gaierror, UnicodeError) as error:
        raise CannotListen(f"{host!r} is not a name or address of this machine") from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PortInUse(f"port {port} is in use by another program") from error
        raise CannotListen(f"cannot listen on {host} port {port}: {error.strerror}") from error
    return str(address[0])


def run(
    address: str,
    port: int,
    workers: int,
    renewal: Renewal | None = None,
    must_stop: Callable[[], bool] = lambda: False,
) -> None:
    """Returns once every worker has stopped. With `renewal`, it speaks HTTPS."""
    server = Granian(
        "therapy.config.wsgi",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        workers=workers,
        blocking_threads=4,
        # Idle keep-alive connections count against this; too low, and they stall the server.
        backpressure=256,
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=_GRACE_SECONDS,
        log_level=LogLevels.error,
        ssl_cert=renewal.certificate.certificate_file if renewal else None,
        ssl_key=renewal.certificate.key_file if renewal else None,
        ssl_protocol_min=SSLProtocols.tls12,
    )
    if renewal:
        reload = server.signal_handler_reload
        threading.Thread(target=_keep_renewing, args=(renewal, reload), daemon=True).start()
    stop = server.signal_handler_interrupt
    threading.Thread(target=_stop_when, args=(must_stop, stop), daemon=True).start()
    server.on_startup(_stop_with_terminal(stop))
    server.serve(target_loader=_load_in_worker)


def stop_with_parent() -> None:
    """For a process that `multiprocessing` started. A parent that is killed cannot stop it."""
    parent = multiprocessing.parent_process()
    assert parent

    def watch() -> None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_GRACE_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _load_in_worker(module: str) -> Callable[..., object]:
    stop_with_parent()
    application: Callable[..., object] = import_module(module).application
    return application


def _stop_when(must_stop: Callable[[], bool], stop: Callable[[], None]) -> None:
    while not must_stop():
        time.sleep(_STOP_CHECK_SECONDS)
    stop()


if sys.platform == "win32":

    def _stop_with_terminal(stop: Callable[[], None]) -> Callable[[], object]:
        """Python's own handler of Ctrl+C cannot run while Granian waits."""

        @ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)
        def handle(event: int) -> bool:
            stop()
            if event >= _CONSOLE_CLOSED:
                time.sleep(60)  # returning would end the process before it has tidied up
            return True

        _console_handlers.append(handle)
        return lambda: ctypes.windll.kernel32.SetConsoleCtrlHandler(handle, True)

else:

    def _stop_with_terminal(stop: Callable[[], None]) -> Callable[[], object]:
        """Granian would take a closed terminal for a request to reload. `nohup` still works."""
        is_ignored = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        handler = signal.SIG_IGN if is_ignored else lambda _number, _frame: stop()
        return lambda: signal.signal(signal.SIGHUP, handler)


def _keep_renewing(renewal: Renewal, reload: Callable[[], None]) -> None:
    while True:
        time.sleep(RENEWAL_CHECK_SECONDS)
        if renewal.check():
            # A worker reads the files as it starts; the old one stays until the new one listens.
            reload()
