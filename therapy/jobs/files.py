"""A job's file, which is stored, sent and removed a piece at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import IO
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from therapy.audit import services as audit
from therapy.audit.models import AuditEvent
from therapy.clients.models import Client
from therapy.db import bulk
from therapy.db.locks import giving_way
from therapy.jobs.models import FilePiece, Job, JobQuerySet, JobState
from therapy.jobs.progress import Stopped, report

PIECE_BYTES = 1024 * 1024


def keep(
    job: Job,
    file: IO[bytes],
    *,
    name: str,
    children: Iterable[UUID],
    when_sent: Callable[[Job], None] | None = None,
) -> None:
    """Whoever downloads it must still see all of `children`. `name` names none of them.

    `when_sent` records each download, in place of the usual audit event.
    """
    size = file.seek(0, 2)
    file.seek(0)
    job.file_name, job.file_size = name, size
    job.children = sorted(map(str, set(children)))
    _declare(job)
    while content := file.read(PIECE_BYTES):
        report(_("Saving the file"), file.tell(), size)
        with giving_way(), transaction.atomic():
            if not Job.objects.filter(pk=job.pk, state=JobState.RUNNING).exists():
                raise Stopped
            FilePiece.objects.create(job=job, content=content)
    if when_sent:
        job.result["when_sent"] = f"{when_sent.__module__}.{when_sent.__name__}"


@transaction.atomic
def _declare(job: Job) -> None:
    """From here on, deleting a photo finds this file. One deleted before may be in it already."""
    removed = AuditEvent.objects.filter(action="sample.remove", at__gt=job.seen_at)
    if set(job.children) & set(map(str, removed.values_list("client_id", flat=True))):
        raise ValidationError(_("A photo was deleted while this was being made. Start it again."))
    this = Job.objects.filter(pk=job.pk, state=JobState.RUNNING)
    this.update(file_name=job.file_name, children=job.children)


def record_download(job: Job) -> None:
    if when_sent := job.result.get("when_sent"):
        import_string(when_sent)(job)
    else:
        audit.record_list(job.user, "file.download", map(UUID, job.children), name=job.file_name)


def is_still_hers(job: Job) -> bool:
    hers = Client.objects.visible_to(job.user_id).values_list("pk", flat=True)
    return set(job.children) <= set(map(str, hers))


def read(job: Job) -> Iterator[bytes]:
    """No query stays open while a slow tablet takes a piece."""
    keys = list(job.pieces.order_by("pk").values_list("pk", flat=True))
    return (bytes(FilePiece.objects.get(pk=key).content) for key in keys)


def remove(jobs: JobQuerySet) -> None:
    bulk.overwrite_deleted()
    for key in list(FilePiece.objects.filter(job__in=jobs).values_list("pk", flat=True)):
        with giving_way():
            FilePiece.objects.filter(pk=key).delete()
