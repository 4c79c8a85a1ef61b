"""Runs the real `deftdeck` command in a process of its own."""

import os
import subprocess
import sys

COMMAND = [sys.executable, "-c", "import sys, therapy.cli; sys.exit(therapy.cli.main())"]


def environment(**extra):
    ours = ("DEFTDECK_", "DJANGO_", "DATABASE_URL")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)} | extra


def deftdeck(command, *arguments, data_dir, **variables):
    return subprocess.run(
        [*COMMAND, command, *map(str, arguments), "--data-dir", str(data_dir)],
        env=environment(**variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
