"""The list of sessions behind each figure of a progress report."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from django.db.models import prefetch_related_objects
from django.http import Http404
from django.utils.translation import gettext as _

from therapy.clients.models import Client
from therapy.measures.pooling import Pooled
from therapy.progress.points import points_of
from therapy.progress.queries import GoalProgress, client_progress
from therapy.progress.summaries import period_results, results_by_activity, skill_summaries
from therapy.reports.progress.work import activity_groups, logged_text, support_text
from therapy.reports.wording import day_text
from therapy.sessions.models import Participant, Result
from therapy.sessions.queries import visits_in


@dataclass(frozen=True)
class ListedSession:
    visit: Participant
    cells: list[str]

    @property
    def day(self) -> str:
        return day_text(self.visit.session.date)


@dataclass(frozen=True)
class Listing:
    title: str
    headings: list[str]
    lines: list[ListedSession]


def listing_for(client: Client, start: date, end: date, query: Mapping[str, object]) -> Listing:
    """`query` is a figure's `sessions_query`. One that names nothing in this report is a 404."""
    if "goal" in query:
        for progress in client_progress(client, start, end):
            if str(progress.goal.pk) == query["goal"]:
                return _of_goal(progress)
        raise Http404
    for name, find in _FINDERS.items():
        if name in query:
            results = period_results(client, start, end)
            if source := query.get("source"):
                results = [result for result in results if result.source == source]
            return find(results, query[name])
    lines = [
        ListedSession(
            each,
            [
                each.session.service_name,
                each.get_attendance_display(),
                "" if each.minutes is None else str(each.minutes),
            ],
        )
        for each in visits_in(client, start, end)
    ]
    return Listing(_("Attendance"), [_("Service"), _("Attendance"), _("Minutes")], lines)


def _of_goal(progress: GoalProgress) -> Listing:
    """With the baseline's sessions, even those from before the period."""
    baseline = {point.visit for point in progress.trend.baseline}
    lines = []
    for point in progress.history:
        if point.date < progress.start and point.visit not in baseline:
            continue
        part = _("Baseline") if point.visit in baseline else _("Treatment")
        if point.visit in baseline and not point.is_baseline:
            part = _("Stands in as baseline")
        if point.date < progress.start:
            part = _("%(part)s, before this period") % {"part": part}
        cells = [point.text, support_text(point.pooled), point.outcome_text, part]
        lines.append(ListedSession(point.visit, cells))
    return Listing(progress.goal.title, [_("Result"), _("Help"), _("Criterion"), _("Phase")], lines)


def _of_skill(results: list[Result], skill_id: object) -> Listing:
    for summary in skill_summaries(results):
        if str(summary.skill.pk) == skill_id:
            return _of_results(summary.skill.name, summary.sources)
    raise Http404


def _of_activity(results: list[Result], activity_id: object) -> Listing:
    for activity, own in results_by_activity(results).items():
        if str(activity.pk) == activity_id:
            return _of_results(str(activity), own)
    raise Http404


def _of_table_row(results: list[Result], result_id: object) -> Listing:
    for group in activity_groups(results):
        ids = {str(result.pk) for summary in group for result in summary.results}
        if result_id in ids:
            title = " · ".join(filter(None, [str(group[0].activity), group[0].settings_text]))
            return _of_results(title, (result for result in results if str(result.pk) in ids))
    raise Http404


def _title(result: Result) -> str:
    return result.goal.as_of(result.participant.date).title if result.goal else result.title


def _of_results(title: str, results: Iterable[Result]) -> Listing:
    lines, results = [], list(results)
    prefetch_related_objects(results, "goal__criteria")
    for visit, run in groupby(results, lambda result: result.participant):
        listed = list(run)
        logged = "\n".join(f"{_title(each)}: {_logged(each)}" for each in listed)
        lines.append(ListedSession(visit, [logged, Pooled.of(listed).help_text]))
    return Listing(title, [_("Logged"), _("Help")], lines)


def _logged(result: Result) -> str:
    points = points_of(result.goal, [result], ()) if result.goal and result.samples else []
    return points[0].text if points else logged_text(Pooled.of([result]))


_FINDERS: dict[str, Callable[[list[Result], object], Listing]] = {
    "skill": _of_skill,
    "activity": _of_activity,
    "result": _of_table_row,
}
