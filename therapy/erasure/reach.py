"""Finds every row about one child by walking the model registry, so a new model is found too."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from django.apps import apps
from django.db import models
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext_lazy as _

from therapy.audit.models import AuditEvent, ListedChild
from therapy.clients.models import Client, HeldReview
from therapy.db import bulk
from therapy.goals.models import Goal
from therapy.notes.models import Addendum, Note, Signature
from therapy.play.models import SavedGame, Seat
from therapy.reports.models import Report, ReportVersion
from therapy.reviews.models import Assessment, PresentLevels
from therapy.schedule.models import Mandate, Slot
from therapy.sessions.models import Participant, Result, Session, Tap, WorkSample
from therapy.workload.models import OtherTime

Model = type[models.Model]
# Primary keys, by model.
Rows = defaultdict[Model, set[Any]]

# What children share goes with the last of them: the model, its places, and their two links.
_SHARED: tuple[tuple[Model, Model, str, str], ...] = (
    (Session, Participant, "session", "client"),
    (SavedGame, Seat, "game", "participant__client"),
    (Slot, Slot.clients.through, "slot", "client"),
)
# Columns that hold an id with no foreign key.
_BARE_IDS: dict[Model, tuple[str, ...]] = {
    Client: ("client_id",),
    Participant: ("participant_id", "stands_for"),
    Session: ("session_id", "stands_for"),
}
_TRAIL = (AuditEvent, ListedChild)
_LABELS: dict[type[models.Model], object] = {
    Goal: _("Goals"),
    Participant: _("Visits"),
    Result: _("Results"),
    Tap: _("Taps"),
    WorkSample: _("Work samples"),
    Note: _("Notes"),
    Signature: _("Signatures"),
    Addendum: _("Addenda"),
    Seat: _("Games played"),
    Report: _("Reports begun"),
    ReportVersion: _("Finalized reports"),
    HeldReview: _("Plan reviews and re-evaluations"),
    OtherTime: _("Entries of other time"),
    PresentLevels: _("Present levels"),
    Assessment: _("Test scores"),
    Mandate: _("Mandates"),
    Slot.clients.through: _("Schedule places"),
}


def rows_about(client: Client) -> Rows:
    """Everything that hangs from the child, and whatever they shared with nobody else."""
    rows: Rows = defaultdict(set)
    waiting: list[tuple[Model, set[Any]]] = [(Client, {client.pk})]
    for model, place, shared, child in _SHARED:
        places, theirs = place._base_manager.all(), {child: client}
        others = places.filter(**{shared: OuterRef(shared), f"{child}__isnull": False})
        alone = places.filter(**theirs).filter(~Exists(others.exclude(**theirs)))
        waiting.append((model, set(alone.values_list(shared, flat=True))))
    while waiting:
        model, keys = waiting.pop()
        if not (new := keys - rows[model]):
            continue
        rows[model] |= new
        for link in links_to(model, optional=False):
            found: set[Any] = set()
            for batch in in_batches(link.model, new, link.attname):
                found.update(batch.values_list("pk", flat=True))
            waiting.append((link.model, found))
    return rows


def links_to(target: Model, *, optional: bool) -> Iterator["models.Field[Any, Any]"]:
    """An optional link is only cleared. A bare id such as `client_id` counts as a link too."""
    for model in apps.get_models(include_auto_created=True):
        for field in () if model in _TRAIL else model._meta.local_fields:
            if isinstance(field, models.ForeignKey):
                is_optional = field.remote_field.on_delete is models.SET_NULL
                if field.related_model is target and is_optional == optional:
                    yield field
            elif not optional and field.name in _BARE_IDS.get(target, ()):
                yield field


def in_batches(
    model: Model, keys: Collection[Any], name: str = "pk"
) -> Iterator[models.QuerySet[Any]]:
    """Plain querysets, which may change even append-only rows."""
    for batch in bulk.batches(list(keys)):
        yield models.QuerySet(model).filter(**{f"{name}__in": batch}).order_by()


def what_goes(client: Client) -> list[tuple[object, int]]:
    counts = {model: len(keys) for model, keys in rows_about(client).items()}
    # The computer's seat in the child's game goes too, but is no game of its own.
    counts[Seat] = Seat.objects.filter(participant__client=client).count()
    return [(label, counts[model]) for model, label in _LABELS.items() if counts.get(model)]
