"""Runs the real `deftdeck` command in a process of its own."""

import os
import subprocess
import sys

from tests import databases

COMMAND = [sys.executable, "-m", "tests.commands"]


def environment(**extra):
    """`DATABASE_URL=""` keeps a command on SQLite while the suite runs on PostgreSQL."""
    ours = ("DEFTDECK_", "DJANGO_", "DATABASE_URL")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    for_tests = {
        "TESTS_POSTGRESQL": databases.POSTGRESQL,
        "TESTS_DATABASE_PREFIX": databases.PREFIX,
        "DEFTDECK_BACKUP_KEEP": "0",  # or each server would start a backup
    }
    return inherited | for_tests | extra


def deftdeck(command, *arguments, data_dir, **variables):
    return subprocess.run(
        [*COMMAND, command, *map(str, arguments), "--data-dir", str(data_dir)],
        env=environment(**variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )


if __name__ == "__main__":
    from therapy.cli import main

    folder = sys.argv[sys.argv.index("--data-dir") + 1] if "--data-dir" in sys.argv else ""
    if folder and "DATABASE_URL" not in os.environ:
        os.environ["DATABASE_URL"] = databases.url_for(folder, os.environ.get("TESTS_POSTGRESQL"))
    sys.exit(main())
