import errno
import os
import time
from datetime import timedelta
from io import BytesIO

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django_tasks_db.models import DBTaskResult

from tests import build
from tests.backup.processes import Server
from therapy.accounts.models import Role, User
from therapy.audit.models import AuditEvent
from therapy.clients.models import Client
from therapy.clients.services import set_archived
from therapy.erasure.services import erase_child
from therapy.jobs import files, running, services
from therapy.jobs.models import FilePiece, Job
from therapy.jobs.progress import report
from therapy.sessions.models import WorkSample
from therapy.sessions.samples import remove_sample

ERRORS = {
    "free some space": OSError(errno.ENOSPC, "Zoë"),
    "Row 3 is wrong.": ValidationError("Row 3 is wrong."),
    "Something went wrong": KeyError("Zoë"),
}


def make_file(job, *, text="0123456789"):
    children = Client.objects.visible_to(job.user).values_list("pk", flat=True)
    files.keep(job, BytesIO(text.encode()), name="made.csv", children=children)


def fail(job, *, says):
    raise ERRORS[says]


def cancel_once_seen(job):
    for _attempt in range(3000):
        report("Counting", 3, 4)
        if Job.objects.filter(stage="Counting", done=3, total=4).exists():
            services.cancel(job=job)
        time.sleep(0.01)


def start(user, work=make_file, is_quick=False, **arguments):
    return services.start(
        user=user, work=work, arguments=arguments, title="A list", back_url="/", is_quick=is_quick
    )


def now(job):
    job.refresh_from_db()
    return job


@pytest.fixture
def queued(settings):
    settings.TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}


def test_a_file_comes_back_whole_to_her_alone(owner, assistant, child, signed_in, monkeypatch):
    monkeypatch.setattr(files, "PIECE_BYTES", 3)
    job, hers = start(owner), signed_in(owner)
    assert (FilePiece.objects.count(), job.file_url.endswith(".csv")) == (4, True)
    assert job.get_absolute_url() in hers.get("/jobs/").text
    assert hers.get(job.file_url).getvalue() == b"0123456789"
    assert AuditEvent.objects.get(action="file.download").client_id == child.pk
    assert signed_in(assistant).get(job.file_url).status_code == 404
    assert "A list" not in signed_in(assistant).get("/jobs/").text


def test_her_rights_are_checked_again_at_the_download(owner, child, signed_in):
    job, hers = start(owner), signed_in(owner)
    child.care_team.remove(owner)
    assert "no longer on your caseload" in hers.get(job.file_url, follow=True).text
    child.care_team.add(owner)
    User.objects.filter(pk=owner.pk).update(role=Role.ASSISTANT)
    assert hers.get(job.file_url).status_code == 404


def test_it_is_started_once_and_can_be_canceled_while_it_waits(queued, owner, outsider, signed_in):
    job, hers = start(owner, text="secret"), signed_in(owner)
    assert start(owner, text="secret") == job
    assert DBTaskResult.objects.get().args_kwargs == {"args": [str(job.pk)], "kwargs": {}}
    assert job not in (start(outsider, text="secret"), start(owner, text="other"))
    assert start(owner, is_quick=True).file_url
    assert "Waiting for its turn" in hers.get(job.get_absolute_url()).text
    assert "You canceled" in hers.post(f"{job.get_absolute_url()}cancel/", follow=True).text
    running.run(job.pk)
    assert (now(job).state, job.arguments) == ("cancelled", {})
    assert start(owner, text="secret") != job


def test_a_running_job_shows_progress_and_stops(transactional_db, owner, monkeypatch):
    monkeypatch.setattr(running, "BEAT_SECONDS", 0.01)
    assert start(owner, cancel_once_seen).state == "cancelled"


@pytest.mark.parametrize("says", ERRORS)
def test_a_failure_says_why_and_quotes_no_record(owner, signed_in, says):
    page = signed_in(owner).get(start(owner, fail, says=says).get_absolute_url()).text
    assert says in page and "Zoë" not in page


def test_a_job_that_fell_silent_says_so_but_a_queued_one_waits(queued, owner):
    cut, waiting = start(owner, text="a"), start(owner, text="b")
    Job.objects.filter(pk=cut.pk).update(state="running")
    FilePiece.objects.create(job=cut, content=b"half")
    with CaptureQueriesContext(connection) as queries:
        services.tidy()
    assert {each["sql"].split()[0] for each in queries} <= {"SELECT", "PRAGMA"}
    Job.objects.update(seen_at=F("seen_at") - timedelta(minutes=1))
    services.tidy()
    assert "was stopped before" in now(cut).message and not FilePiece.objects.exists()
    assert now(waiting).state == "waiting"


def test_a_file_expires(owner, signed_in):
    job = start(owner)
    Job.objects.update(at=F("at") - timedelta(hours=25))
    assert signed_in(owner).get(job.file_url).status_code == 404
    services.tidy()
    assert not (Job.objects.exists() or FilePiece.objects.exists())


def erase_then_keep(job, *, admin_id):
    client = Client.objects.get()
    erase_child(user=User.objects.get(pk=admin_id), client_id=client.pk, typed_name=str(client))
    make_file(job)


def test_erasing_a_child_clears_files_that_are_made_or_being_made(owner, admin, child):
    set_archived(user=owner, client=child, archived=True)
    for job in (start(owner), start(owner, erase_then_keep, admin_id=admin.pk)):
        assert "was erased" in now(job).message and not job.file_url
    assert not FilePiece.objects.exists()


def test_deleting_a_photo_clears_that_childs_files(owner, outsider, visit, goal):
    sample, hers, theirs = build.sample(visit, goal=goal), start(owner), start(outsider)
    remove_sample(user=owner, participant_id=visit.pk, sample_id=sample.pk)
    assert "photo" in now(hers).message
    assert FilePiece.objects.get().job == theirs


def remove_photo_meanwhile(job, *, is_before_saving):
    sample = WorkSample.objects.get()
    steps = [
        lambda: make_file(job),
        lambda: remove_sample(
            user=job.user, participant_id=sample.participant_id, sample_id=sample.pk
        ),
    ]
    for step in reversed(steps) if is_before_saving else steps:
        step()


@pytest.mark.parametrize("is_before_saving", [True, False])
def test_a_file_being_made_keeps_no_deleted_photo(owner, visit, goal, is_before_saving):
    build.sample(visit, goal=goal)
    job = start(owner, remove_photo_meanwhile, is_before_saving=is_before_saving)
    assert "photo" in job.message and not job.file_url and not FilePiece.objects.exists()
    assert start(owner).file_url


def die(job):
    os._exit(1)


@pytest.mark.both_databases
def test_the_server_runs_jobs_and_replaces_a_worker_that_dies(
    transactional_db, queued, owner, tmp_path
):
    cut, following = start(owner, die), start(owner)
    server = Server(tmp_path / "data")
    try:
        for _attempt in range(1200):
            if not now(following).is_active:
                break
            time.sleep(0.1)
    finally:
        server.kill()
    assert "was stopped before" in now(cut).message
    assert b"".join(files.read(following)) == b"0123456789"
