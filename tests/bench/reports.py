"""Times report week on a real server, while someone logs. Linux only: it reads /proc.

python -m tests.bench.reports [--edition family] [--children 50] [--workers 1] [--history FOLDER]
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from io import BytesIO
from pathlib import Path

from pypdf import PdfReader

from tests.commands import COMMAND, environment

# For fifty reports: the most seconds, and the most megabytes.
BUDGETS = {"family": (7, 250), "clinical": (15, 300)}
BETWEEN_TAPS = 0.2


def make_history(folder, children):
    if not (folder / "deftdeck.sqlite3").exists():
        print(f"Making {children} children with a quarter's history (not timed)", flush=True)
        size = ["--clients", str(children), "--years", "0.25", "--data-dir", str(folder)]
        subprocess.run([*COMMAND, "demo", *size], env=environment(), check=True)


def prepare(folder, edition):
    """Every child's draft is judged, and one more child's session is running."""
    os.environ.pop("DATABASE_URL", None)
    from therapy.cli.startup import open_database

    open_database(folder)
    from tests import build
    from tests.reports.week import making
    from therapy.accounts.models import Clinic, User

    user, today = User.objects.get(username="demo"), Clinic.load().today()
    start, end = today - timedelta(days=92), today - timedelta(days=1)
    user.clients.update(reports_every_ten_days=False)
    period = making.period(user, "Benchmark", starts_on=start, ends_on=end, due_on=today)
    for child in user.clients.all():
        making.judged(user, child, start, end, edition=edition, comment="Works hard. " * 20)
    logged = build.child([user], "Logged")
    goal, visit = build.goal(user, logged, starts_on=today), build.running_visit(user, logged)
    return period.get_absolute_url(), user, visit, goal


def usage(pid):
    """CPU seconds so far, and the sum of the peak megabytes, of a process and its children."""
    process = Path(f"/proc/{pid}")
    ticks = sum(map(int, (process / "stat").read_text().rpartition(")")[2].split()[11:13]))
    peak = int(re.search(r"VmHWM:\s+(\d+)", (process / "status").read_text())[1]) * 1024 / 1e6
    found = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True).stdout
    parts = [(ticks / os.sysconf("SC_CLK_TCK"), peak), *map(usage, found.split())]
    return tuple(map(sum, zip(*parts, strict=True)))


def log(tablet, visit, goal):
    taken = tablet.tap(visit, goal)[0]
    time.sleep(BETWEEN_TAPS)
    return taken


def finalize_all(desk, period):
    """As the page's script does it."""
    page = desk.follow(f"{period}finalize/")[1]
    steps = re.findall(r'data-step="(.+?)" data-revision="(\d+)"', page)
    for path, revision in steps:
        answer = json.loads(
            desk.ask(path, f"revision={revision}", "application/x-www-form-urlencoded")[1]
        )
        assert answer["done"], answer
    return len(steps)


def spread(times):
    slow = sorted(times)[int(0.95 * len(times))]
    figures = f"median {statistics.median(times):.0f}, 95th percentile {slow:.0f}"
    return f"{figures}, longest {max(times):.0f} ms ({len(times)} taps)"


def measure(folder, options):
    period, user, *target = prepare(folder, options.edition)
    from tests.bench.product.jobs import run_job
    from tests.bench.product.serving import Tablet, serving
    from therapy.jobs.models import Job

    most_seconds, most_megabytes = BUDGETS[options.edition]
    with serving(options.workers) as server, ThreadPoolExecutor(1) as pool:
        desk, tablet, finished = Tablet(server, user), Tablet(server, user), threading.Event()
        idle = [log(tablet, *target) for _tap in range(21)][1:]
        logging = pool.submit(lambda: [log(tablet, *target) for _ in iter(finished.is_set, True)])
        cpu_before, began = usage(server.pid)[0], time.perf_counter()
        try:
            count = finalize_all(desk, period)
            drawn = time.perf_counter()
            run_job(desk, f"{period}print/", {"edition": options.edition, "ready": count})
            wall, joining = time.perf_counter() - began, time.perf_counter() - drawn
        finally:
            finished.set()
        combined = desk.ask(Job.objects.get().file_url)[1]
        busy, (cpu, peak) = logging.result(), usage(server.pid)
    pages = [page.extract_text() for page in PdfReader(BytesIO(combined)).pages]
    firsts = [index for index, page in enumerate(pages) if "Page 1 of" in page]
    assert count == len(firsts) == options.children, (count, len(firsts))
    assert not any(index % 2 for index in firsts)
    print(f"Reports        {count}, in one PDF of {len(pages)} pages, {len(combined) / 1e6:.1f} MB")
    print(f"Wall time      {wall:.1f} s, {joining:.1f} s of it combining (budget {most_seconds} s)")
    print(f"Server CPU     {cpu - cpu_before:.1f} s, taps included")
    print(f"Peak memory    {peak:.0f} MB, all server processes (budget {most_megabytes} MB)")
    print(f"Taps before    {spread(idle)}")
    print(f"Taps meanwhile {spread(busy)}")
    print(f"Machine        {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    return wall <= most_seconds and peak <= most_megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--edition", choices=BUDGETS, default="family")
    parser.add_argument("--children", type=int, default=50)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--history", type=Path, help="keep the history here, for later runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="deftdeck-bench-") as scratch:
        history = options.history or Path(scratch, "history")
        make_history(history, options.children)
        within = measure(shutil.copytree(history, Path(scratch, "data")), options)
    print("Within budget" if within else "OVER BUDGET")
    return 0 if within else 1


if __name__ == "__main__":
    sys.exit(main())
