"""One therapist keeps tapping while others start long jobs, as their browsers would."""

import re
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from html import unescape

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.urls import resolve, reverse

from tests import build
from tests.bench.product import imports
from tests.bench.product.crowd import at_work, quick_passwords
from tests.bench.product.serving import Tablet, serving
from therapy.accounts.models import Clinic, Role, User
from therapy.backup import services as backups
from therapy.clients.models import Client
from therapy.exports.scope import Reach, Scope
from therapy.exports.services import export
from therapy.imports.models import Import
from therapy.jobs.models import Job, JobState
from therapy.sessions.models import Result

EXPORTS, BETWEEN_TAPS, BETWEEN_LOOKS = 4, 0.2, 0.5
_HIDDEN = re.compile(r'<input type="hidden" name="(\w+)" value="([^"]*)"')


def _admin_of_all(name):
    """An export holds only the children on its user's care teams."""
    admin = build.user(name, Role.ADMIN)
    admin.clients.set(Client.objects.all())
    return admin


def export_seconds():
    """The CPU time of one Excel export of the clinic, and how many children it holds."""
    with quick_passwords, tempfile.TemporaryFile() as file:
        admin = _admin_of_all("exporter")
        began = time.process_time()
        held = export(user=admin, scope=Scope(Reach.CLINIC, admin), file=file, workbook=True)
        return time.process_time() - began, len(held)


def run_job(tablet, path, fields):
    """Sends a form, waits on the page of its job, and returns the page that she ends on."""
    url, page = tablet.submit(path, fields)
    if resolve(url.partition("?")[0]).url_name != "job":
        return page  # it was small enough to be done at once
    while "HX-Refresh" not in tablet.send(url, headers={"HX-Request": "true"})[0].headers:
        time.sleep(BETWEEN_LOOKS)
    job = Job.objects.get(pk=resolve(url).kwargs["job_id"])
    connection.close()
    assert job.state == JobState.DONE, job.message
    if job.file_url:
        assert len(tablet.ask(job.file_url)[1]) == job.file_size
    return tablet.follow(url)[1]


def _export(tablets):
    form = {"reach": Reach.CLINIC.name, "content": "records", "format": "xlsx"}
    with ThreadPoolExecutor(len(tablets)) as pool:
        list(pool.map(lambda tablet: run_job(tablet, reverse("export"), form), tablets))


def _print(tablet, days):
    today = Clinic.load().today()
    for kind in ("notes", "service-log"):
        form = {"kind": kind, "start": today - timedelta(days), "end": today}
        assert "Open the PDF" in run_job(tablet, reverse("services"), form)


def _import(tablet, rows):
    url = reverse("results-import")
    file = SimpleUploadedFile("results.csv", "\n".join(imports.results(rows)).encode())
    preview = run_job(tablet, url, {"file": file})
    run_job(tablet, url, {name: unescape(value) for name, value in _HIDDEN.findall(preview)})
    assert Result.objects.filter(goal__client__care_team=tablet.user).count() == rows


def _undo(tablet):
    url = Import.objects.get(user=tablet.user).get_absolute_url()
    run_job(tablet, url, {"check": ""})
    run_job(tablet, url, {"undo": ""})
    assert not Result.objects.filter(goal__client__care_team=tablet.user).exists()


@transaction.atomic
def _add_children(user, rows):
    for number in range(rows // imports.RESULTS_A_CHILD + 1):
        build.child([user], f"Given{number}", external_id=f"{number:06}")


@contextmanager
def _tapping(tablet, visit, goal):
    found, is_over = {"taps": 0, "errors": 0, "longest ms": 0}, threading.Event()

    def tap():
        while not is_over.wait(BETWEEN_TAPS):
            began = time.perf_counter()
            try:
                tablet.tap(visit, goal)
            except (AssertionError, OSError):
                found["errors"] += 1
            taken = round(1000 * (time.perf_counter() - began))
            found.update({"taps": found["taps"] + 1, "longest ms": max(taken, found["longest ms"])})

    (thread := threading.Thread(target=tap)).start()
    began = time.perf_counter()
    try:
        yield found
    finally:
        is_over.set()
        thread.join()
    found["seconds"] = round(time.perf_counter() - began)


def measure(rows, days):
    """By job, how the taps beside it fared. The import has `rows`, and the PDFs cover `days`."""
    user, visit, goal = at_work(0)
    admins = [_admin_of_all("admin-0")]  # a backup asks for her password
    with quick_passwords:
        admins += [_admin_of_all(f"admin-{number}") for number in range(1, EXPORTS)]
        importer = build.user("importer")
    backups.recovery_key()
    backups.update_status(is_sheet_kept=True)
    found = {}
    with serving() as server:
        tablet, admin = Tablet(server, user), Tablet(server, admins[0])
        tablet.tap(visit, goal)

        def beside(name, work, *arguments):
            with _tapping(tablet, visit, goal) as found[name]:
                try:
                    work(*arguments)
                except (AssertionError, OSError, Import.DoesNotExist) as error:
                    found[name]["the job failed"] = repr(error)[:300]

        beside("Four Excel exports", _export, [Tablet(server, each) for each in admins])
        beside("Caseload PDFs", _print, Tablet(server, User.objects.get(username="demo")), days)
        beside(
            "A backup", run_job, admin, reverse("backup-download"), {"old_password": build.PASSWORD}
        )
        beside("A check", run_job, admin, reverse("audit-check"), {"noted": ""})
        _add_children(importer, rows)
        beside(f"Importing {rows:,} results", _import, Tablet(server, importer), rows)
        beside("Undoing that", _undo, Tablet(server, importer))
    return found
