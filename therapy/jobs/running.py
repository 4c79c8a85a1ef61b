"""Runs one job, and keeps its row up to date."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import DatabaseError, connection, connections
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django_tasks import TaskContext, task

from therapy.accounts.models import Clinic
from therapy.backup.errors import trouble_behind
from therapy.jobs.models import Job, JobQuerySet, JobState
from therapy.jobs.progress import Stopped, shown_by

BEAT_SECONDS = 1.0
_OUTCOME = ("message", "next_url", "result", "file_name", "file_size", "children")
_log = logging.getLogger(__name__)


@task(takes_context=True)
def run_in_worker(context: TaskContext, job_id: str) -> None:
    run(job_id, worker=context.task_result.worker_ids[-1])


def run(job_id: str, worker: str = "") -> None:
    waiting = Job.objects.filter(pk=job_id, state=JobState.WAITING)
    job = waiting.select_related("user").first()
    if not job:
        return
    job.seen_at = timezone.now()  # this copy keeps the moment at which the work began
    if not waiting.update(state=JobState.RUNNING, worker=worker, seen_at=job.seen_at, arguments={}):
        return
    this = Job.objects.filter(pk=job_id, state=JobState.RUNNING)
    with _watched(this):
        outcome = _outcome_of(job)
    this.update(**outcome, seen_at=timezone.now())


def _outcome_of(job: Job) -> dict[str, Any]:
    """No error reaches the task library, which would store words that may quote a record."""
    try:
        if not job.user.is_active or job.user.role != job.role:
            raise PermissionDenied
        with timezone.override(Clinic.load().zone):
            import_string(job.work)(job, **job.arguments)
    except Stopped:
        return {"state": JobState.CANCELLED}
    except Exception as error:
        return {"state": JobState.FAILED, "message": _reason(error)}
    return {"state": JobState.DONE, **{name: getattr(job, name) for name in _OUTCOME}}


def _reason(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return " ".join(error.messages)
    if trouble := trouble_behind(error):
        _log.error("A job failed: %s.", trouble.value)
        advice = (
            _("Ask whoever looks after Deftdeck to free some space, then start it again.")
            if trouble.is_the_disk
            else _("Start it again in a minute.")
        )
        return _("It stopped because %(cause)s.") % {"cause": trouble.value} + f" {advice}"
    if isinstance(error, PermissionDenied):
        return str(error) or _("You no longer have the right to do this.")
    _log.error("A job failed.", exc_info=error)
    return _("Something went wrong inside Deftdeck. Its log says where.")


@contextmanager
def _watched(this: JobQuerySet) -> Iterator[None]:
    """Another thread does the writing, since the work may be inside a snapshot or a transaction."""
    latest: dict[str, object] = {}
    is_over, must_stop = threading.Event(), threading.Event()

    def note(stage: str, done: int, total: int) -> None:
        if must_stop.is_set():
            raise Stopped
        latest.update(stage=str(stage)[:200], done=done, total=total)

    def beat() -> None:
        while not is_over.wait(BEAT_SECONDS):
            with suppress(DatabaseError):  # the work will meet the same trouble, and say so
                if not this.filter(must_stop=False).exists():
                    must_stop.set()
                this.update(**latest, seen_at=timezone.now())
        connections.close_all()

    thread = threading.Thread(target=beat, daemon=True)
    if not connection.in_atomic_block:  # or no other connection can see the job
        thread.start()
    try:
        with shown_by(note):
            yield
    finally:
        is_over.set()
        if thread.is_alive():
            thread.join()
