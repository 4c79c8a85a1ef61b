"""The process that runs jobs beside the server, and the thread that keeps one running."""

import ctypes
import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from therapy.cli.startup import start_django
from therapy.files import keep_temporary_files_in

_LOOK_SECONDS, _TIDY_SECONDS, _RESTART_SECONDS = 0.3, 15, 2
_WINDOWS_BELOW_NORMAL = 0x4000
_log = logging.getLogger(__name__)


@contextmanager
def kept_running() -> Iterator[None]:
    from django.conf import settings
    from django.db import DatabaseError

    from therapy.jobs.services import note_stopped

    name, is_over = uuid4().hex, threading.Event()
    keeper = threading.Thread(target=_keep, args=(settings.DATA_DIR, name, is_over), daemon=True)
    keeper.start()
    try:
        yield
    finally:
        is_over.set()
        keeper.join()
        try:
            note_stopped(name)
        except DatabaseError as error:  # the next worker will notice the job's silence
            _log.error("A stopped job could not be noted: %s", error)


def _keep(folder: Path, name: str, is_over: threading.Event) -> None:
    # The first pause lets the server fork its own workers, and answer, before this one loads.
    pause = _LOOK_SECONDS
    while not is_over.wait(pause):
        process = multiprocessing.get_context("spawn").Process(target=_work, args=(folder, name))
        process.start()
        while process.is_alive() and not is_over.wait(_LOOK_SECONDS):
            pass
        process.kill()  # every job must survive a power cut, so none needs a warning
        process.join()
        pause = _RESTART_SECONDS


def _work(folder: Path, name: str) -> None:
    _leave_stopping_to_server()
    threading.Thread(target=_end_with_server, daemon=True).start()
    if sys.platform == "win32":
        this = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this, _WINDOWS_BELOW_NORMAL)
    else:
        os.nice(5)  # no lower: taps wait for it whenever it has the write lock
    gc.set_threshold(10_000)  # as the commands do
    start_django(folder)
    keep_temporary_files_in(folder)
    _take_jobs(name)


def _leave_stopping_to_server() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _end_with_server() -> None:
    server = multiprocessing.parent_process()
    assert server
    server.join()
    os._exit(0)


def _take_jobs(name: str) -> None:
    from django.core.management import call_command
    from django.db import DatabaseError, connections
    from django_tasks_db.models import DBTaskResult

    from therapy.config import shared_key
    from therapy.jobs import services

    tidy_at = 0.0
    while True:
        try:
            if not tidy_at:
                shared_key.adopt()
                services.note_stopped(name)
            if time.monotonic() >= tidy_at:
                tidy_at = time.monotonic() + _TIDY_SECONDS
                services.tidy()
            # The library's own loop takes the write lock each time that it looks.
            if DBTaskResult.objects.ready().exists():
                once = {"batch": True, "max_tasks": 1, "startup_delay": False}
                call_command("db_worker", worker_id=name, verbosity=0, **once)
                _leave_stopping_to_server()  # the library leaves its own handler behind
            else:
                time.sleep(_LOOK_SECONDS)
        except DatabaseError as error:
            _log.error("Jobs are waiting for the database: %s", error)
            connections.close_all()
            time.sleep(_TIDY_SECONDS)
