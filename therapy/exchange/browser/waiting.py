"""Lets a page that is waiting for a slow step ask how far it has come."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import connection
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest
from therapy.exchange.models import ImportProgress
from therapy.exchange.progress import shown_by

__all__ = ["import_progress", "published_progress"]

_SECONDS_APART = 0.7


@contextmanager
def published_progress(request: SignedInRequest) -> Iterator[None]:
    """Under the id that the form sent as `progress`. A quick request writes nothing."""
    try:
        name = UUID(request.POST.get("progress", ""))
    except ValueError:
        yield
        return
    row = ImportProgress.objects.filter(pk=name, user=request.user)
    last, last_stage = time.monotonic(), ""

    def publish(stage: str, done: int, total: int) -> None:
        nonlocal last, last_stage
        is_due = time.monotonic() - last >= _SECONDS_APART or last_stage not in ("", stage)
        # Nobody could see what is written in a transaction.
        if is_due and not connection.in_atomic_block:
            facts = {"stage": stage, "done": done, "total": total}
            if not row.update(**facts):
                new = ImportProgress(pk=name, user=request.user, **facts)
                ImportProgress.objects.bulk_create([new], ignore_conflicts=True)
            last, last_stage = time.monotonic(), stage

    with shown_by(publish):
        yield
    if last_stage:
        row.delete()


@require_safe
def import_progress(request: SignedInRequest, progress_id: UUID) -> HttpResponse:
    found = get_object_or_404(ImportProgress, pk=progress_id, user=request.user)
    return JsonResponse({"stage": found.stage, "done": found.done, "total": found.total})
