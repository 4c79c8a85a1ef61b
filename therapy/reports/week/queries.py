"""A named period's children and reports. Every path starts from `visible_to`."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Prefetch, Q
from django.shortcuts import get_object_or_404
from django.urls import reverse

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.goals.models import Goal
from therapy.progress.queries import GoalProgress
from therapy.reports.models import Report, ReportPeriod, ReportQuerySet, ReportVersion
from therapy.reports.week.drafts import leading, needs_judgement
from therapy.sessions.models import Participant
from therapy.sessions.queries import counted_results


@dataclass(frozen=True)
class QueuedReport:
    """One child's place in a period's queue."""

    period: ReportPeriod
    client: Client
    # One for each edition that she has begun.
    reports: list[Report]

    @property
    def report(self) -> Report | None:
        return leading(self.reports)

    @property
    def url(self) -> str:
        return reverse("report-write", args=[self.client.pk], query={"period": str(self.period.pk)})

    @property
    def is_finalized(self) -> bool:
        return any(report.latest for report in self.reports)

    @property
    def is_judged(self) -> bool:
        if not (report := self.report):
            return False
        start, end = report.starts_on, report.ends_on
        goals: list[Any] = list(self.client.goals.all())
        asked = {
            str(goal.pk)
            for goal in goals
            if GoalProgress(goal, start, end, []).was_active
            and needs_judgement(goal.as_of(end), has_results=goal.has_results)
        }
        return is_judged_by_her(report, self.period, asked)


def is_judged_by_her(report: Report, period: ReportPeriod, asked: set[str]) -> bool:
    """A first draft of her own that judges every goal asked or, with none, has a comment."""
    if report.latest or report.author_id != period.owner_id:
        return False
    judged = {key for key, each in report.wording["goals"].items() if each["judgement"]}
    return asked <= judged and bool(judged or report.wording["comment"])


def period_or_404(user: User, period_id: UUID) -> ReportPeriod:
    return get_object_or_404(user.report_periods, pk=period_id)


def version_or_404(user: User, version_id: UUID) -> ReportVersion:
    visible = ReportVersion.objects.filter(report__client__in=Client.objects.visible_to(user))
    return get_object_or_404(visible.select_related("report__client"), pk=version_id)


def is_owed(start: date | OuterRef, end: date | OuterRef) -> Q:
    """Of a child who reports by period: had a session or a goal in it, and stayed to its end."""
    visits = Participant.objects.counted().filter(client=OuterRef("pk"), date__range=(start, end))
    goals = Goal.objects.filter(
        Q(closed_on=None) | Q(closed_on__gte=start), client=OuterRef("pk"), starts_on__lte=end
    )
    served = Q(Exists(visits)) | Q(Exists(goals))
    left = Client.objects.filter(pk=OuterRef("pk"), archived_at__date__lt=end)
    return served & ~Q(Exists(left)) & Q(reports_every_ten_days=False)


def reports_in(period: ReportPeriod) -> ReportQuerySet:
    clients = Client.objects.visible_to(period.owner).filter(_at_school(period))
    return Report.objects.current().filter(
        client__in=clients, starts_on=period.starts_on, ends_on=period.ends_on
    )


def roster(period: ReportPeriod) -> list[QueuedReport]:
    """Who is owed a report, and anyone else who has one with the period's dates."""
    reports, clients = reports_in(period), Client.objects.visible_to(period.owner)
    theirs = defaultdict(list)
    for report in reports.with_versions():
        theirs[report.client_id].append(report)
    owed = is_owed(period.starts_on, period.ends_on) & _at_school(period)
    results = counted_results(until=period.ends_on).filter(goal=OuterRef("pk"))
    goals = Goal.objects.exclude(closed_on__lt=period.starts_on)
    goals = goals.annotate(has_results=Exists(results)).prefetch_related("criteria")
    clients = clients.filter(owed | Q(pk__in=theirs)).prefetch_related(Prefetch("goals", goals))
    return [
        QueuedReport(period, client, theirs[client.pk])
        for client in clients.order_by("search_text", "pk")
    ]


def _at_school(period: ReportPeriod) -> Q:
    return Q(school=period.school) if period.school else Q()
