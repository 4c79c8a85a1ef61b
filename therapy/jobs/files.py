"""A job's file, which is stored, sent and removed a piece at a time."""

from collections.abc import Iterable, Iterator
from typing import IO
from uuid import UUID

from django.db import connection, transaction
from django.utils.translation import gettext as _

from therapy.clients.models import Client
from therapy.db.locks import giving_way
from therapy.jobs.models import FilePiece, Job, JobQuerySet, JobState
from therapy.jobs.progress import Stopped, report

PIECE_BYTES = 1024 * 1024


def keep(job: Job, file: IO[bytes], *, name: str, children: Iterable[UUID]) -> None:
    """Whoever downloads it must still see all of `children`. `name` names none of them."""
    size = file.seek(0, 2)
    file.seek(0)
    while content := file.read(PIECE_BYTES):
        report(_("Saving the file"), file.tell(), size)
        with giving_way(), transaction.atomic():
            if not Job.objects.filter(pk=job.pk, state=JobState.RUNNING).exists():
                raise Stopped
            FilePiece.objects.create(job=job, content=content)
    job.file_name, job.file_size = name, size
    job.children = sorted(map(str, set(children)))


def is_still_hers(job: Job) -> bool:
    hers = Client.objects.visible_to(job.user_id).values_list("pk", flat=True)
    return set(job.children) <= set(map(str, hers))


def read(job: Job) -> Iterator[bytes]:
    """No query stays open while a slow tablet takes a piece."""
    keys = list(job.pieces.order_by("pk").values_list("pk", flat=True))
    return (bytes(FilePiece.objects.get(pk=key).content) for key in keys)


def remove(jobs: JobQuerySet) -> None:
    if connection.vendor == "sqlite":  # or the pieces would stay in the file's free pages
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA secure_delete = ON")
    for key in list(FilePiece.objects.filter(job__in=jobs).values_list("pk", flat=True)):
        with giving_way():
            FilePiece.objects.filter(pk=key).delete()
