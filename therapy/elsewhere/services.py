"""Ticks records as entered, takes ticks back, and saves her district's format."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Exists, Min, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.elsewhere.models import DistrictFormat, ReportTick, VisitTick
from therapy.elsewhere.waiting import new_visits, reports_to_enter, with_revisions
from therapy.sessions.models import Participant

_UNDOABLE = 5


@transaction.atomic
def tick(*, user: User, record: Any, seen: str) -> None:
    """`record` is from `tickable_visits` or `finalized_reports`; `seen` is the revision she saw."""
    if seen != str(record.current):
        raise ValidationError(_("It has just changed, so it is not ticked. Read it again."))
    latest = record.ticks.order_by("at").last()
    if not latest or latest.revision != record.current:
        # A missed visit can go back to a reason that was ticked before.
        at = timezone.now()
        record.ticks.update_or_create(revision=record.current, defaults={"user": user, "at": at})
        _copy_to_visits(user, at)
        audit.record(user, "elsewhere.tick", record.client_id, record=record.pk)


@transaction.atomic
def tick_until(*, user: User, day: date, reports: bool) -> int:
    """Returns how many. What came back after it was entered needs a look, so it stays."""
    at = timezone.now()
    new = new_visits(user).filter(date__lte=day)
    model, link, waiting = (
        (ReportTick, "report_id", reports_to_enter(user).filter(ends_on__lte=day))
        if reports
        else (VisitTick, "participant_id", with_revisions(new))
    )
    found = list(waiting.filter(was_entered=False).values_list("pk", "current", "client"))
    ticks: list[Any] = [
        model(**{link: pk}, revision=revision, user=user, at=at) for pk, revision, _child in found
    ]
    model.objects.bulk_create(ticks, batch_size=500)
    _copy_to_visits(user, at)
    if found:
        children = [child for *_rest, child in found]
        audit.record_list(user, "elsewhere.tick", children, until=day, count=len(found))
    return len(found)


@transaction.atomic
def undo_ticks(*, user: User, at: datetime) -> None:
    _copy_to_visits(user, at, is_undone=True)
    for ticks, owner in _her_ticks(user):
        if children := list(ticks.filter(at=at).values_list(f"{owner}__client", flat=True)):
            ticks.filter(at=at).delete()
            audit.record_list(user, "elsewhere.undo", children, count=len(children))


def _copy_to_visits(user: User, at: datetime, *, is_undone: bool = False) -> None:
    """Keeps `entered_as` true on the visits that she ticked at that moment."""
    ticks = VisitTick.objects.filter(participant=OuterRef("pk"))
    standing = ticks.exclude(user=user, at=at) if is_undone else ticks
    ticked = VisitTick.objects.filter(user=user, at=at).values("participant")
    # An undo leaves the ticks of a child whom she can no longer see.
    hers = Client.objects.visible_to(user).filter(pk=OuterRef("client"))
    visits = Participant.objects.filter(Exists(hers), pk__in=ticked)
    visits.update(entered_as=standing.order_by("-at").values("revision")[:1])


@dataclass(frozen=True)
class Ticked:
    """What she ticked at one moment."""

    at: datetime
    count: int
    is_report: bool
    # Where it is a single record.
    client: Client | None
    day: date


def lately_ticked(user: User) -> list[Ticked]:
    found = []
    for (ticks, owner), day in zip(_her_ticks(user), ("date", "ends_on"), strict=True):
        batches = ticks.values("at").annotate(count=Count("pk"), day=Min(f"{owner}__{day}"))
        latest = list(batches.order_by("-at")[:_UNDOABLE])
        single = ticks.filter(at__in=[each["at"] for each in latest if each["count"] == 1])
        whose = {
            each.at: getattr(each, owner).client
            for each in single.select_related(f"{owner}__client")
        }
        found += [
            Ticked(**each, is_report=owner == "report", client=whose.get(each["at"]))
            for each in latest
        ]
    return sorted(found, key=lambda each: each.at, reverse=True)[:_UNDOABLE]


def _her_ticks(user: User) -> Sequence[tuple[QuerySet[Any], str]]:
    """Each kind of tick, with the name of what it ticks."""
    visible = Client.objects.visible_to(user)
    # Asked tick by tick, so that the latest are found without reading them all.
    is_visible = Exists(visible.filter(pk=OuterRef("participant__client")))
    return (
        (VisitTick.objects.filter(is_visible, user=user), "participant"),
        (ReportTick.objects.filter(user=user, report__client__in=visible), "report"),
    )


@transaction.atomic
def save_format(*, user: User, **fields: Any) -> None:
    DistrictFormat.objects.update_or_create(user=user, defaults=fields)
    audit.record(user, "elsewhere.format", fields=sorted(fields))
