"""The data folders that are measured, and running things in them."""

import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from tests import databases
from tests.commands import COMMAND, environment

DATABASE = "deftdeck.sqlite3"
# By size: what it is made from, and how.
SIZES = {
    "one-year": ("quarter", "lengthen", 1),
    "ten-years": ("quarter", "lengthen", 10),
    "district": ("one-year", "widen", 40),
    "hundred": ("quarter", "widen", 2),
}


def _call(folder, url, name, *arguments):
    from therapy.cli.startup import open_database

    os.environ.pop("DATABASE_URL", None)
    os.environ.update({"DATABASE_URL": url} if url else {})
    open_database(str(folder))
    module, function = name.split(".")
    return getattr(import_module(f"tests.bench.product.{module}"), function)(*arguments)


def call(folder, name, *arguments, url=None):
    """In a process of its own, because Django opens one data folder for good."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_call, folder, url, name, *arguments).result()


def deftdeck(*arguments, **variables):
    command = [*COMMAND, *map(str, arguments)]
    subprocess.run(command, env=environment(**variables), check=True, stdout=subprocess.DEVNULL)


def history(kept, size):
    folder, draft = kept / size, kept / f"{size}.part"
    if not folder.exists():
        shutil.rmtree(draft, ignore_errors=True)
        if size == "quarter":
            # Just under 13 weeks, so that no copy of it lands on one of its own appointments.
            deftdeck("demo", "--clients", 50, "--years", 0.24, "--data-dir", draft)
        else:
            source, function, times = SIZES[size]
            shutil.copytree(history(kept, source), draft)
            call(draft, f"histories.{function}", draft / DATABASE, times)
        draft.rename(folder)
    return folder


def on_postgresql(folder, server):
    """A new folder and a new database on that server, with this folder's records."""
    empty = Path(tempfile.mkdtemp(dir=folder.parent))
    backup, url = empty.with_suffix(".backup"), databases.url_for(empty, server)
    deftdeck("backup", "--out", backup, "--data-dir", folder)
    deftdeck("restore", backup, "--data-dir", empty, DATABASE_URL=url)
    return empty, url


def copy_of(kept, size, scratch):
    shutil.rmtree(scratch / "data", ignore_errors=True)
    call(folder := history(kept, size), "histories.upgrade")
    copy = shutil.copytree(folder, scratch / "data", ignore=shutil.ignore_patterns("backups"))
    os.sync()  # or writing it out would slow the floor
    return copy
