"""Both importers, by their commands, on files of two sizes."""

import os
import random
import subprocess
import time
from datetime import date, timedelta

from tests.commands import COMMAND, environment

ROWS = (10_000, 100_000)
RESULTS_A_CHILD, _GOALS = 120, 3


def _roster(rows):
    chance = random.Random(1)
    yield "Student ID,First name,Last name,Birth date,School,Grade"
    for number in range(rows):
        born = date(2012, 1, 1) + timedelta(chance.randrange(3000))
        yield f"{number:06},Given{number % 900},Family{number},{born},School {number % 40},3"


def results(rows):
    """Each child has three goals, and a session a week."""
    chance = random.Random(1)
    yield "client_id,date,goal,successes,trials,minutes"
    for number in range(rows):
        child, nth = divmod(number, RESULTS_A_CHILD)
        day = date(2024, 9, 2) + timedelta(weeks=nth // _GOALS)
        yield f"{child:06},{day},Goal {nth % _GOALS},{chance.randint(0, 10)},10,30"


def run(*arguments):
    """Seconds, and peak megabytes."""
    began = time.perf_counter()
    command = [*COMMAND, *map(str, arguments)]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.DEVNULL) as process:
        _pid, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - began, usage.ru_maxrss / 1000


def measure(scratch):
    """By kind, the seconds and megabytes at each size. Starting up is included."""
    found = {"import-roster": [], "import-data": []}
    for rows in ROWS:
        folder = ("--data-dir", scratch / f"imports-{rows}")
        run("verify", *folder)  # makes the database
        for command, lines in zip(found, (_roster, results), strict=True):
            file = scratch / "rows.csv"
            file.write_text("\n".join(lines(rows)))
            found[command].append(run(command, file, *folder))
    return found
