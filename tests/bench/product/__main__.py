"""Times the whole product beside a floor, and says which targets it misses.

[.ci/with-postgresql --durable] uv run --group bench python -m tests.bench.product [PART ...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Manager
from pathlib import Path

from tests import databases
from tests.bench.product import engines, imports
from tests.bench.product.folders import SIZES, call, copy_of, on_postgresql

PARTS = ("pages", "crowd", "jobs", "engines", "imports", "photos", "touch")
TIMES_THE_FLOOR = {
    "Logging a tap": 3,
    "A game move": 4,
    "Today": 20,
    "Caseload": 20,
    "A child": 20,
}
# Therapists, and the server's workers. SQLite has one writer, so a second worker only competes.
CROWDS = {"SQLite": (100, 1), "PostgreSQL": (200, 2)}
LONGEST_TAP_MS, MOST_EXPORT_SECONDS = 1000, 3.3
PHOTOS = (20, 2000)
MOST_GROWTH, MOST_SLOW_MS, MOST_MEGABYTES = 1.3, 200, 200


def pages(kept, scratch, options):
    folders = [copy_of(kept, size, scratch / size) for size in options.sizes]
    with Manager() as manager, ThreadPoolExecutor(len(folders)) as pool:
        turns = manager.Barrier(len(folders))
        work = [
            pool.submit(call, folder, "pages.measure", options.rounds, turns, place)
            for place, folder in enumerate(folders)
        ]
        found = {size: each.result() for size, each in zip(options.sizes, work, strict=True)}
    print(f"{'ms (times the floor)':20}", *(f"{size:>14}" for size in found), "  ten years / one")
    for name in found[options.sizes[0]]:
        ratios = {size: each[name][0] / each[name][1] for size, each in found.items()}
        cells = (f"{found[size][name][0]:7.1f} ({ratios[size]:4.1f})" for size in found)
        both = {"one-year", "ten-years"} <= found.keys()
        growth = found["ten-years"][name][0] / found["one-year"][name][0] if both else 1
        print(f"{name:20}", *cells, f"{growth:8.2f}" if both else "")
        if max(ratios.values()) > TIMES_THE_FLOOR.get(name, float("inf")):
            yield f"{name}: over {TIMES_THE_FLOOR[name]} times the floor"
        if growth > MOST_GROWTH:
            yield f"{name}: over {MOST_GROWTH} times its cost at one year"
    for size, each in found.items():
        early, late = (each[f"Moves {moves}"] for moves in ("1 to 100", "901 to 1,000"))
        if late[0] / late[1] > MOST_GROWTH * early[0] / early[1]:
            yield f"A late move costs more than an early one, with {size}"
    print(f"{'Floor of a page':20}", *(f"{each['Today'][1]:7.1f}{'':7}" for each in found.values()))


def _on_each_database(kept, size, scratch, options):
    """Its name, a folder and its address."""
    if "SQLite" in options.databases:
        yield "SQLite", copy_of(kept, size, scratch), None
    if "PostgreSQL" in options.databases and options.postgres:
        yield "PostgreSQL", *on_postgresql(copy_of(kept, size, scratch), options.postgres)
    elif "PostgreSQL" in options.databases:
        print("PostgreSQL: not measured. Name a server in DATABASE_URL.")


def _listed(found):
    return ", ".join(f"{name} {value}" for name, value in found.items())


def crowd(kept, scratch, options):
    for database, folder, url in _on_each_database(kept, "quarter", scratch, options):
        therapists, workers = CROWDS[database]
        therapists, workers = options.therapists or therapists, options.workers or workers
        found = call(folder, "crowd.measure", therapists, workers, options.seconds, url=url)
        print(f"{therapists} on {database}: workers {workers}, {_listed(found)}")
        if found["errors"] or found["lost or extra"] or found["95% ms"] > MOST_SLOW_MS:
            yield f"{therapists} therapists on {database}"
        if max(found["MB at each quarter"]) > MOST_MEGABYTES:
            yield f"Memory on {database}"


def jobs(kept, scratch, options):
    for database, folder, url in _on_each_database(kept, "hundred", scratch, options):
        if database == "SQLite":
            seconds, children = call(folder, "jobs.export_seconds")
            print(f"An Excel export of {children} children: {seconds:.1f} s of CPU time")
            if seconds > MOST_EXPORT_SECONDS:
                yield f"An Excel export: over {MOST_EXPORT_SECONDS} s"
        for name, found in call(
            folder, "jobs.measure", options.rows, options.days, url=url
        ).items():
            print(f"{name}, on {database}: {_listed(found)}")
            if found["errors"] or found["longest ms"] > LONGEST_TAP_MS or "the job failed" in found:
                yield f"{name}, on {database}"


def steps(kept, scratch, options):
    found = engines.steps_a_second()
    print("Steps a second:", ", ".join(f"{name} {rate:,.0f}" for name, rate in found.items()))
    return [f"{name}: slower than Uno" for name, rate in found.items() if rate < found["uno"]]


def files(kept, scratch, options):
    small, large = imports.ROWS
    for command, costs in imports.measure(scratch).items():
        for rows, (seconds, megabytes) in zip(imports.ROWS, costs, strict=True):
            print(f"{command}, {rows:,} rows: {seconds:.1f} s, {megabytes:.0f} MB")
        if any(more > less * large / small for less, more in zip(*costs, strict=True)):
            yield f"{command}: grows faster than its file"


def photos(kept, scratch, options):
    folder, times, costs = copy_of(kept, "quarter", scratch), [], []
    for count, more in zip(PHOTOS, (PHOTOS[0], PHOTOS[1] - PHOTOS[0]), strict=True):
        print(f"{count:,} photos of {call(folder, 'photos.add', more) // 1000} KB")
        times.append(call(folder, "photos.page_times"))
        here, backup = ("--data-dir", folder), scratch / f"backup-{count}"
        commands = {
            "backup": ("--out", backup, *here),
            "restore": (backup, "--data-dir", scratch / f"restored-{count}"),
            "export": ("--out", scratch / f"export-{count}.zip", *here),
            "verify": here,
        }
        costs.append({name: imports.run(name, *rest) for name, rest in commands.items()})
    for name, before in times[0].items():
        print(f"{name:20}{before:7.1f} ms, then {times[1][name]:7.1f} ms")
        if times[1][name] > MOST_GROWTH * before:
            yield f"{name}: slower with photos"
    for name, (seconds, megabytes) in costs[0].items():
        later, more = costs[1][name]
        print(f"{name:20}{seconds:5.1f} s, {megabytes:.0f} MB, then {later:5.1f} s, {more:.0f} MB")
        if more > MOST_GROWTH * megabytes:
            yield f"{name}: its memory grows with photos"


def touch(kept, scratch, options):
    failed = subprocess.run([sys.executable, Path(__file__).parents[1] / "touch.py"]).returncode
    return ["The answer to a touch"] if failed else []


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--keep", type=Path, help="keep the histories here, for later runs today")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["one-year", "ten-years"])
    parser.add_argument("--rounds", type=int, default=30, help="how often each page is loaded")
    parser.add_argument("--databases", nargs="+", choices=CROWDS, default=list(CROWDS))
    parser.add_argument("--seconds", type=int, default=30, help="how long the crowd taps")
    parser.add_argument("--therapists", type=int, help="a crowd of another size")
    parser.add_argument("--workers", type=int, help="how many processes serve the crowd")
    parser.add_argument("--rows", type=int, default=50_000, help="the results that a job imports")
    parser.add_argument("--days", type=int, default=30, help="what the caseload's PDFs cover")
    options = parser.parse_args()
    # Only the crowd and the jobs run on it.
    options.postgres, databases.POSTGRESQL = os.environ.pop("DATABASE_URL", ""), ""
    measures = dict(zip(PARTS, (pages, crowd, jobs, steps, files, photos, touch), strict=True))
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part is called {unknown.pop()}")
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory(prefix="deftdeck-bench-") as scratch:
        kept, missed = options.keep or Path(scratch), []
        for part in options.parts or PARTS:
            missed += measures[part](kept, Path(scratch), options)
    print(*(f"MISSED {each}" for each in missed), sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
