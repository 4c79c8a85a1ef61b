"""Whose report is due, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, Subquery
from django.urls import reverse
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.reports.models import ReportPeriod, ReportVersion
from therapy.reports.week.queries import is_owed
from therapy.sessions.models import Participant, Service

__all__ = ["Due", "caseload_and_reports_due", "reports_due"]

_AHEAD = timedelta(days=30)
_PERIODS_OVERDUE_FOR = timedelta(days=90)
_TREATMENT_DAYS = 10


@dataclass(frozen=True)
class Due:
    """One child's report or, with no `client`, those that a named period still lacks."""

    on: date
    occasion: str
    url: str
    client: Client | None = None
    count: int = 1


def reports_due(user: User, today: date) -> list[Due]:
    return caseload_and_reports_due(user, today)[1]


def caseload_and_reports_due(user: User, today: date) -> tuple[list[Client], list[Due]]:
    window = (today - _PERIODS_OVERDUE_FOR, today + _AHEAD)
    periods = list(user.report_periods.filter(due_on__range=window, starts_on__lte=today))
    clients = _caseload(user, periods)
    due = [
        *_by_period(periods, clients),
        *_by_treatment_days(user, [each for each in clients if each.reports_every_ten_days]),
        *_by_plan_dates(clients, today),
    ]
    return clients, sorted(due, key=lambda each: each.on)


def _caseload(user: User, periods: Sequence[ReportPeriod]) -> list[Any]:
    """Each child with `reported_until`, and `lacks_0`, `lacks_1`... for the periods."""
    versions = ReportVersion.objects.filter(report__client=OuterRef("pk"))
    latest = versions.order_by("-covers_until").values("covers_until")[:1]
    lacks = {}
    for index, period in enumerate(periods):
        done = versions.filter(report__starts_on=period.starts_on, report__ends_on=period.ends_on)
        lacks[f"lacks_{index}"] = ExpressionWrapper(is_owed(period) & ~Exists(done), BooleanField())
    clients = Client.objects.visible_to(user).current()
    return list(clients.annotate(reported_until=Subquery(latest), **lacks))


def _by_period(periods: Sequence[ReportPeriod], clients: Sequence[Any]) -> Iterator[Due]:
    for index, period in enumerate(periods):
        if count := sum(getattr(client, f"lacks_{index}") for client in clients):
            yield Due(period.due_on, period.name, period.get_absolute_url(), count=count)


def _by_treatment_days(user: User, clients: Sequence[Client]) -> Iterator[Due]:
    reported = ReportVersion.objects.filter(
        report__client=OuterRef("client"), covers_until__gte=OuterRef("date")
    )
    visits = Participant.objects.counted().present().filter(~Exists(reported), client__in=clients)
    treated = visits.exclude(session__service=Service.CONSULTATION).order_by("date")
    days = defaultdict(list)
    for client_id, day in treated.values_list("client", "date").distinct():
        days[client_id].append(day)
    for client in clients:
        unreported = days[client.pk]
        # Whole tens, so that the dates of a draft stay put while sessions go on.
        if covered := len(unreported) // _TREATMENT_DAYS * _TREATMENT_DAYS:
            dates = {"start": unreported[0].isoformat(), "end": unreported[covered - 1].isoformat()}
            page = "report-write" if user.can_plan else "report"
            url = reverse(page, args=[client.pk], query=dates)
            yield Due(unreported[_TREATMENT_DAYS - 1], _("Tenth treatment day"), url, client)


def _by_plan_dates(clients: Sequence[Any], today: date) -> Iterator[Due]:
    for client in clients:
        for on, occasion in (
            (client.review_on, _("Plan review")),
            (client.reevaluation_on, _("Re-evaluation")),
        ):
            if not on or on - today > _AHEAD:
                continue
            if not client.reported_until or on - client.reported_until > _AHEAD:
                yield Due(on, occasion, reverse("report", args=[client.pk]), client)
