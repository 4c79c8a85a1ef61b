"""Whose report is due, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any
from uuid import UUID

from django.db.models import (
    CharField,
    Exists,
    Func,
    IntegerField,
    OuterRef,
    QuerySet,
    Subquery,
    Value,
)
from django.db.models.functions import Coalesce, NullIf
from django.urls import reverse
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.clients.models import Client, ReviewKind
from therapy.clients.namesakes import namesakes_of
from therapy.db.reuse import CompiledOnce, built_once
from therapy.goals.queries import with_unsure_goal
from therapy.reports.models import Report, ReportPeriod, ReportVersion
from therapy.reports.week.outdated import outdated_reports, with_latest_news
from therapy.reports.week.queries import is_owed
from therapy.sessions.models import THERAPY, Participant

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
    # Where she says that a plan review or a re-evaluation was held.
    held_url: str = ""
    # A finalized report to look at again, which has no deadline.
    outdated: Report | None = None


def reports_due(user: User, today: date) -> list[Due]:
    return caseload_and_reports_due(user, today)[1]


def caseload_and_reports_due(user: User, today: date) -> tuple[list[Any], list[Due]]:
    """Discharged children too. Each has an `unsure_goal_id`, which spares Today a query."""
    periods = _periods(user.pk, today)
    hers = list(_caseload(user.pk))
    namesakes_of(user, hers)
    clients = [each for each in hers if not each.is_archived]
    due = [
        *(_outdated(hers, today) if user.can_plan else ()),
        *(
            Due(each.due_on, each.name, each.get_absolute_url(), count=each.lacks)
            for each in periods
            if each.lacks
        ),
        *_by_treatment_days(user, [each for each in clients if each.reports_every_ten_days]),
        *_by_review_dates(user, clients, today),
    ]
    return hers, sorted(due, key=lambda each: each.on)


@built_once
def _caseload(user: UUID) -> QuerySet[Any]:
    return with_latest_news(with_unsure_goal(Client.objects.visible_to(user)))


def _outdated(clients: Sequence[Client], today: date) -> Iterator[Due]:
    by_id = {each.pk: each for each in clients}
    for report in outdated_reports(clients):
        url, occasion = report.history[0].get_absolute_url(), report.get_edition_display()
        yield Due(today, occasion, url, by_id[report.client_id], outdated=report)


@built_once
def _periods(user: UUID, today: date) -> QuerySet[Any]:
    """Those due lately or soon, each with how many reports it `lacks`."""
    first, last = today - _PERIODS_OVERDUE_FOR, today + _AHEAD
    start, end = (OuterRef(OuterRef(name)) for name in ("starts_on", "ends_on"))
    done = Report.objects.in_force().filter(client=OuterRef("pk"), starts_on=start, ends_on=end)
    school = Coalesce(NullIf(OuterRef("school"), Value("")), "school", output_field=CharField())
    lacking = Client.objects.visible_to(user).filter(
        is_owed(start, end), ~Exists(done), school=school
    )
    count = lacking.order_by().values(
        count=Func("pk", function="COUNT", output_field=IntegerField())
    )
    periods = ReportPeriod.objects.filter(
        owner=user, due_on__range=(first, last), starts_on__lte=today
    )
    return periods.annotate(lacks=CompiledOnce(Subquery(count)))


def _unreported_days(ids: list[UUID]) -> QuerySet[Participant, tuple[UUID, date]]:
    reported = ReportVersion.objects.filter(
        report__client=OuterRef("client"),
        report__withdrawn_at=None,
        # A correction may have shortened the period.
        report__ends_on__gte=OuterRef("date"),
        covers_until__gte=OuterRef("date"),
    )
    visits = Participant.objects.counted().present().filter(~Exists(reported), client__in=ids)
    treated = visits.filter(session__service__in=THERAPY).order_by("date")
    return treated.values_list("client", "date").distinct()


def _by_treatment_days(user: User, clients: Sequence[Client]) -> Iterator[Due]:
    if not clients:
        return
    days = defaultdict(list)
    for client_id, day in _unreported_days([each.pk for each in clients]):
        days[client_id].append(day)
    for client in clients:
        unreported = days[client.pk]
        # A multiple of ten days, so that a draft's dates do not change with each new session.
        if covered := len(unreported) // _TREATMENT_DAYS * _TREATMENT_DAYS:
            dates = {"start": unreported[0].isoformat(), "end": unreported[covered - 1].isoformat()}
            page = "report-write" if user.can_plan else "report"
            url = reverse(page, args=[client.pk], query=dates)
            yield Due(unreported[_TREATMENT_DAYS - 1], _("Tenth treatment day"), url, client)


def _by_review_dates(user: User, clients: Sequence[Client], today: date) -> Iterator[Due]:
    """These are deadlines: no report meets one, and none is ever too old to show."""
    for client in clients:
        for kind in ReviewKind:
            if (on := getattr(client, kind.due_field)) and on - today <= _AHEAD:
                page = "annual-review" if kind == ReviewKind.REVIEW and user.can_plan else "report"
                url, held = (reverse(name, args=[client.pk]) for name in (page, f"client-{kind}"))
                yield Due(on, str(kind.label), url, client, held_url=held)
