"""Starts and cancels jobs, and clears them away."""

import json
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django_tasks import TaskResultStatus
from django_tasks_db.models import DBTaskResult

from therapy.accounts.models import User
from therapy.jobs import files, running
from therapy.jobs.models import KEPT, FilePiece, Job, JobQuerySet, JobState

# A running job gives a sign of life every second, but may wait 20 for the write lock.
_SILENT = timedelta(seconds=45)


def start(
    *,
    user: User,
    work: Callable[..., None],
    arguments: Mapping[str, Any],
    title: str,
    back_url: str,
    is_quick: bool = False,
    same_as: str = "",
) -> Job:
    """Has the worker call `work(job, **arguments)`, with the arguments as JSON gives them back.

    If she has that work under way with the same arguments, or the same `same_as`, it is returned
    instead. A quick job is done here and now, so that it never waits behind a long one.
    The title names no child.
    """
    path = f"{work.__module__}.{work.__name__}"
    written = json.dumps(arguments, cls=DjangoJSONEncoder, sort_keys=True)
    key = salted_hmac(path, same_as or written, algorithm="sha256").hexdigest()
    with transaction.atomic():
        if job := Job.objects.of(user).active().filter(key=key).first():
            return job
        job = Job.objects.create(
            user=user,
            role=user.role,
            title=title,
            back_url=back_url,
            work=path,
            arguments=json.loads(written),
            key=key,
        )
    if is_quick:
        running.run(str(job.pk))
    else:
        running.run_in_worker.enqueue(str(job.pk))
    job.refresh_from_db()
    return job


@transaction.atomic
def cancel(*, job: Job) -> None:
    """A running job stops when it next reports progress."""
    this = Job.objects.filter(pk=job.pk)
    this.filter(state=JobState.WAITING).update(state=JobState.CANCELLED, arguments={})
    this.active().update(must_stop=True)


def note_stopped(worker: str) -> None:
    """For a worker that is known to be gone."""
    _cut_short(Job.objects.active().filter(worker=worker))


def tidy() -> None:
    """It writes only if there is something to clear, so an idle server takes no lock."""
    now = timezone.now()
    tasks = DBTaskResult.objects.all()
    coming = tasks.filter(Q(status=TaskResultStatus.READY) | Q(started_at__gt=now - _SILENT))
    queued = [each["args"][0] for each in coming.values_list("args_kwargs", flat=True)]
    silent = Job.objects.active().filter(seen_at__lt=now - _SILENT)
    _cut_short(silent.exclude(state=JobState.WAITING, pk__in=queued))

    expired = Job.objects.filter(at__lt=now - KEPT)
    unfinished = Job.objects.filter(state__in=(JobState.FAILED, JobState.CANCELLED))
    files.remove(expired | unfinished)
    for old in (expired, tasks.filter(enqueued_at__lt=now - KEPT)):
        if old.exists():
            old.delete()


def forget_all() -> None:
    """For erasing a child. Files cannot be searched for a name, and a job may have read it."""
    Job.objects.exclude(pk__in=Job.objects.active()).filter(file_name="").delete()
    _clear(Job.objects.all(), _("A child’s record was erased meanwhile"))


def forget_files_of(client_id: UUID) -> None:
    """For deleting a photo, which must not live on in a file."""
    live = Job.objects.filter(state__in=(JobState.RUNNING, JobState.DONE))
    made = live.exclude(file_name="").values_list("pk", "children")
    holding = [pk for pk, children in made if str(client_id) in children]
    _clear(Job.objects.filter(pk__in=holding), _("A photo has since been deleted"))


def _clear(jobs: JobQuerySet, cause: str) -> None:
    FilePiece.objects.filter(job__in=jobs).delete()
    message = _("%(cause)s, so this was cleared. Start it again.") % {"cause": cause}
    jobs.update(state=JobState.FAILED, message=message, arguments={}, result={}, children=[])


def _cut_short(jobs: JobQuerySet) -> None:
    if jobs.exists():
        message = _("Deftdeck was stopped before this was finished. Start it again.")
        jobs.update(state=JobState.FAILED, message=message, arguments={})
