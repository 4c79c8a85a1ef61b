"""A period's attendance, skills and activities, for the child's page and the report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction
from statistics import median
from typing import Any
from uuid import UUID

from django.db.models import F, QuerySet, prefetch_related_objects
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.catalog.models import Activity, Skill
from therapy.clients.models import Client
from therapy.measures.pooling import Pooled
from therapy.measures.scales import Source, duration_text, number_text
from therapy.sessions.models import THERAPY, Attendance, Participant, Result, Service
from therapy.sessions.queries import counted_results, without_repeats
from therapy.sessions.screen_results import ending_of, is_unfinished


@dataclass(frozen=True)
class AttendanceSummary:
    attended: int
    minutes: int
    # Attended, but with no minutes yet.
    still_running: int
    # Each reason that occurred, with how often.
    missed: list[tuple[str, int]]
    # Imported with no length, so `minutes` falls short by an unknown amount.
    without_minutes: int = 0

    @property
    def missed_total(self) -> int:
        return sum(times for _reason, times in self.missed)


def attendance_summary(visits: Iterable[Participant]) -> AttendanceSummary:
    """Of therapy alone. `other_services` has the rest."""
    return _summary([visit for visit in visits if visit.session.service in THERAPY])


def other_services(visits: Sequence[Participant]) -> dict[Service, AttendanceSummary]:
    """Consultation and evaluation, each only if there was any."""
    return {
        service: _summary(own)
        for service in Service
        if service not in THERAPY
        and (own := [visit for visit in visits if visit.session.service == service])
    }


def _summary(listed: Sequence[Participant]) -> AttendanceSummary:
    present = [visit for visit in listed if visit.is_present]
    reasons = Counter(visit.attendance for visit in listed if not visit.is_present)
    untimed = Counter(visit.session.is_imported for visit in present if visit.minutes is None)
    return AttendanceSummary(
        attended=len(present),
        minutes=sum(visit.minutes or 0 for visit in present),
        still_running=untimed[False],
        without_minutes=untimed[True],
        missed=[(str(state.label), reasons[state]) for state in Attendance if reasons[state]],
    )


@dataclass
class SkillSummary:
    skill: Skill
    # Everything through which it was worked on.
    sources: list[Result] = field(default_factory=list)
    # Results logged against the skill itself, at the table.
    results: list[Result] = field(default_factory=list)
    # The titles of the goals and activities through which it was also worked on.
    through: list[str] = field(default_factory=list)

    @property
    def sessions(self) -> int:
        return sessions_in(self.sources)

    @property
    def pooled(self) -> Pooled:
        return Pooled.of(self.results)


@dataclass
class ActivitySummary:
    """One counter of one activity, from one source, under one set of settings."""

    activity: Activity
    source: Source
    label: str
    settings_text: str
    results: list[Result] = field(default_factory=list)

    @property
    def pooled(self) -> Pooled:
        return Pooled.of(self.results)

    @property
    def sessions(self) -> int:
        return sessions_in(self.results)

    @property
    def text(self) -> str:
        """Trials pooled; counts and times as the median of the sessions, or of the games."""
        occasions = defaultdict(list)
        stopped = list(filter(is_unfinished, self.results))
        whole = [result for result in self.results if not is_unfinished(result)]
        for result in whole:
            occasions[result.game_id or result.participant_id].append(result)
        each = [Pooled.of(results) for results in occasions.values()]
        counts = [Fraction(pooled.count) for pooled in each if pooled.count is not None]
        times = [pooled.usual_time for pooled in each if pooled.usual_time is not None]
        parts = [Pooled.of(whole).accuracy_text()]
        if not parts[0] and any(map(ending_of, whole)):
            parts = [_("no scored trial")]
        if counts:
            parts.append(_typical(number_text(median(counts)), len(counts)))
        if times:
            parts.append(_typical(duration_text(median(times)), len(times)))
        return "; ".join(filter(None, [", ".join(filter(None, parts)), _unfinished_text(stopped)]))


def _unfinished_text(results: Sequence[Result]) -> str:
    """Kept apart from whole games, whose times and percentages they would flatter."""
    if not results:
        return ""
    furthest = max(filter(None, map(ending_of, results)), key=lambda row: row["value"] or 0)
    pooled = Pooled.of(results)
    tried = _("%(successes)s/%(trials)s tried") % vars(pooled)
    return ngettext(
        "%(tried)s in %(count)s game not finished (%(furthest)s)",
        "%(tried)s in %(count)s games not finished (at most %(furthest)s)",
        len(results),
    ) % {
        "tried": tried if pooled.trials else _("no scored trial"),
        "count": len(results),
        "furthest": furthest["text"],
    }


def period_results(client: Client, start: date, end: date) -> list[Result]:
    results = counted_results(since=start, until=end).filter(participant__client=client)
    return list(results.prefetch_related("skill", "goal", "activity"))


def skill_summaries(results: Sequence[Result]) -> list[SkillSummary]:
    """A skill is worked on when it is logged, or a goal or activity that it tags is."""
    summaries: dict[Skill, SkillSummary] = {}
    subjects = [result.goal or (None if result.skill else result.activity) for result in results]
    tags = defaultdict(list)
    for tag in _skills_tagging({each.pk for each in subjects if each}):
        tags[tag.tagged].append(tag)
    for result, tagged in zip(results, subjects, strict=True):
        for skill in tags[tagged.pk] if tagged else filter(None, [result.skill]):
            if not (summary := summaries.get(skill)):
                summary = summaries[skill] = SkillSummary(skill)
            summary.sources.append(result)
            if not tagged:
                summary.results.append(result)
            elif str(tagged) not in summary.through:
                summary.through.append(str(tagged))
    for summary in summaries.values():
        summary.results = _once_a_visit(summary.results)
    return sorted(summaries.values(), key=lambda each: (-each.sessions, each.skill.position))


def _skills_tagging(ids: set[UUID]) -> QuerySet[Any]:
    """A row for each skill and each goal or activity that it has `tagged`."""
    skills = Skill.objects.order_by()
    goals, activities = (
        skills.filter(**{f"{link}__in": ids}).annotate(tagged=F(link))
        for link in ("goals", "activities")
    )
    return goals.union(activities, all=True)


def activity_summaries(results: Sequence[Result]) -> list[ActivitySummary]:
    """Scores are luck, so a score pad leaves no row."""
    summaries: dict[tuple[int, str, str, str, str], ActivitySummary] = {}
    for result in results:
        if result.activity and result.counter and not result.scores:
            key = (
                result.activity.position,
                result.source,
                result.settings_text,
                result.label,
                result.counter,
            )
            blank = ActivitySummary(
                result.activity, Source(result.source), result.label, result.settings_text
            )
            summaries.setdefault(key, blank).results.append(result)
    for summary in summaries.values():
        summary.results = _once_a_visit(summary.results)
    return [summaries[key] for key in sorted(summaries)]


def _once_a_visit(results: list[Result]) -> list[Result]:
    """Without her sheet's figure for a visit in which she logged one."""
    figures = (each for each in results if each.trials or each.seconds or each.count is not None)
    visits = {each.participant for each in figures}
    repeats = visits.difference(without_repeats(visits))
    return [each for each in results if each.participant not in repeats]


def _typical(text: str, occasions: int) -> str:
    return text if occasions == 1 else _("median %(value)s") % {"value": text}


def results_by_activity(results: Iterable[Result]) -> dict[Activity, list[Result]]:
    """The most used first. A result typed for a screen goal belongs to the goal's own game."""
    listed = list(results)
    typed = [result for result in listed if result.goal_id and not result.activity_id]
    prefetch_related_objects(typed, "goal__measured_by")
    found: defaultdict[Activity, list[Result]] = defaultdict(list)
    for result in listed:
        if activity := result.activity or (result.goal.measured_by if result.goal else None):
            found[activity].append(result)
    return dict(sorted(found.items(), key=lambda each: (-sessions_in(each[1]), each[0].position)))


def activities_used(client: Client, start: date, end: date) -> list[Activity]:
    """Those of `results_by_activity`, in its order, without loading any result."""
    results = counted_results(since=start, until=end).filter(participant__client=client).order_by()
    uses = results.values_list(Coalesce("activity", "goal__measured_by"), "participant").distinct()
    sessions = Counter(activity for activity, _visit in uses)
    found = Activity.objects.filter(pk__in=[each for each in sessions if each])
    return sorted(found, key=lambda each: (-sessions[each.pk], each.position))


def sessions_in(results: Iterable[Result]) -> int:
    return len(without_repeats({result.participant for result in results}))
