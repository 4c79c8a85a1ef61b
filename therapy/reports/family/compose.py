"""Gathers a family's report. Call it with the report's language active."""

from collections.abc import Iterator, Sequence
from copy import copy
from datetime import date

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.catalog.models import Activity
from therapy.goals.models import Goal, GoalState
from therapy.goals.translations import translations_of
from therapy.measures.scales import Source
from therapy.progress.changes import task_changed_on
from therapy.progress.queries import GoalProgress, client_progress
from therapy.progress.summaries import activities_used, attendance_summary, other_services
from therapy.reports.family.content import FamilyContent, FamilyGoal, Photo, Start
from therapy.reports.family.figures import figures_of, newest_of, start_of
from therapy.reports.family.remarks import is_uncounted, remarks_on
from therapy.reports.home_play import draft_home_play
from therapy.reports.numbering import label_of, numbers_of
from therapy.reports.progress.compose import note_entries
from therapy.reports.progress.content import ReportSection
from therapy.reports.subject import Judgement, Subject
from therapy.reports.wording import short_day
from therapy.sessions.models import Participant, Service
from therapy.sessions.queries import records_in, visits_in
from therapy.sessions.samples import first_and_latest


class _HerWords:
    """Her own words, in her own translation where she typed one. Never in a machine's."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._is_translated = not settings.LANGUAGE_CODE.startswith(subject.language)
        self.has_english = False

    def _either(self, words: str, translated: str) -> str:
        if self._is_translated and translated.strip():
            return translated.strip()
        self.has_english |= self._is_translated and bool(words.strip())
        return words.strip()

    def of_goal(self, goal: Goal, words: str) -> str:
        translated = translations_of(goal, self._subject.language).get(words.strip(), "")
        return str(self._subject.others.hidden_in(self._either(words, translated)))

    def of_report(self, words: str, translated: str = "") -> str:
        return self._subject.without_names(self._either(words, translated))


def compose(subject: Subject) -> FamilyContent:
    period, hers = (subject.client, subject.start, subject.end), _HerWords(subject)
    visits, progress = list(visits_in(*period)), subject.progress or client_progress(*period)
    numbered = zip(progress, numbers_of(progress), strict=True)
    goals = [_goal(subject, hers, *each) for each in numbered]
    closing = list(_closing(subject, hers, has_goals=bool(goals)))
    with translation.override(settings.LANGUAGE_CODE):  # a note is a record, kept as written
        notes = note_entries(subject, list(records_in(*period))) if subject.with_notes else []
    return FamilyContent(
        attendance=" ".join(_attendance(visits, subject.client.short_name)),
        goals=goals,
        closing=closing,
        notes=notes,
        footnote=_("Some of the therapist’s own words are in English.") if hers.has_english else "",
    )


def _attendance(visits: Sequence[Participant], name: str) -> Iterator[str]:
    summary = attendance_summary(visits)
    counts = {"name": name, "count": summary.attended, "minutes": summary.minutes}
    if not summary.attended:
        yield _("No therapy session was recorded for %(name)s in this period.") % counts
    elif summary.still_running or summary.without_minutes:
        text = ngettext(
            "%(name)s had %(count)s therapy session in this period.",
            "%(name)s had %(count)s therapy sessions in this period.",
            summary.attended,
        )
        yield text % counts
    else:
        text = ngettext(
            "%(name)s had %(count)s therapy session in this period (%(minutes)s minutes).",
            "%(name)s had %(count)s therapy sessions in this period (%(minutes)s minutes in all).",
            summary.attended,
        )
        yield text % counts
    if missed := summary.missed_total:
        reasons = "; ".join(f"{reason.lower()}: {times}" for reason, times in summary.missed)
        yield ngettext(
            "%(count)s session did not take place (%(reasons)s).",
            "%(count)s sessions did not take place (%(reasons)s).",
            missed,
        ) % {"count": missed, "reasons": reasons}
    for service, other in other_services(visits).items():
        held = other.attended
        text = ngettext(
            "There was %(count)s evaluation session.",
            "There were %(count)s evaluation sessions.",
            held,
        )
        if service == Service.CONSULTATION:
            text = ngettext(
                "There was %(count)s consultation with another adult.",
                "There were %(count)s consultations with other adults.",
                held,
            )
        if held:
            yield text % {"count": held}


def _goal(subject: Subject, hers: _HerWords, progress: GoalProgress, number: str) -> FamilyGoal:
    def say(words: str) -> str:
        return hers.of_goal(progress.goal, words)

    said, start, newest = (
        subject.commentary.on(progress.goal.pk),
        start_of(progress),
        newest_of(progress),
    )
    goal = copy(progress.goal)
    goal.unit, goal.attainment_levels = say(goal.unit), list(map(say, goal.attainment_levels))
    samples = first_and_latest(goal, until=subject.end) if said.with_samples else []
    captions = [_("First sample, %(day)s"), _("Latest sample, %(day)s")]
    if len(samples) == 1:
        captions = [_("Work sample, %(day)s")]
    toward = hers.of_goal(goal.parent, goal.parent.title) if goal.parent and not number else ""
    about = (
        _("Comment on objective %(number)s") if goal.parent_id else _("Comment on goal %(number)s")
    )
    share = _share(progress, start)
    return FamilyGoal(
        progress=progress,
        start=start,
        number=number,
        label=label_of(number, toward),
        title=say(goal.title),
        standing=_standing(progress, said.judgement, share),
        share=share,
        is_uncounted=bool(newest and is_uncounted(newest)),
        sentence=say(goal.sentence),
        judgement=str(Judgement(said.judgement).label) if said.judgement else "",
        sessions=_sessions(len(progress.points)),
        figures=list(figures_of(progress, goal, start)),
        chart_title=_chart_title(goal),
        remarks=" ".join(remarks_on(progress, goal, say)),
        comment_label=about % {"number": number} if number else _("Comment on this objective"),
        comment=hers.of_report(said.paragraph or "", said.translation),
        photos=[
            Photo(sample, caption % {"day": short_day(sample.day)})  # type: ignore[attr-defined]
            for sample, caption in zip(samples, captions, strict=False)
        ],
    )


def _sessions(count: int) -> str:
    text = ngettext(
        "Measured in %(count)s session this period",
        "Measured in %(count)s sessions this period",
        count,
    )
    return text % {"count": count} if count else ""


def _standing(progress: GoalProgress, judgement: str, share: float | None) -> str:
    """Her judgment in brief. Without one, a fact: whether a child is on course is hers to say."""
    brief = {
        Judgement.ON_COURSE: _("On course"),
        Judgement.MORE_TIME: _("May need more time"),
        Judgement.NOT_ON_COURSE: _("Not on course"),
        Judgement.MET: _("Goal met"),
        Judgement.TOO_EARLY: _("Too early to tell"),
    }
    if progress.goal.state == GoalState.DISCONTINUED:
        return _("Stopped")
    if judgement in brief and (progress.points or judgement == Judgement.MET):
        return brief[Judgement(judgement)]
    if not progress.goal.is_active:
        return _("Goal met")
    if not progress.points:
        return _("Not measured in this period") if progress.history else _("Not measured yet")
    if not progress.criterion.confirmed:
        return _("No target yet")
    if progress.criterion_reached_on:
        return _("Target reached")
    if share is not None and share < 0:
        return _("Latest result is behind the start")
    is_on_target = (newest := newest_of(progress)) and newest.meets
    return _("On target in the latest session") if is_on_target else _("Target not reached yet")


def _share(progress: GoalProgress, start: Start | None) -> float | None:
    """0 at the start and 1 at the target. None where there is no way from one to the other."""
    newest, criterion = newest_of(progress), progress.criterion
    if not (start and newest and criterion.confirmed):
        return None
    way = criterion.target - start.value
    is_ahead = way > 0 if progress.goal.higher_is_better else way < 0
    if not is_ahead or newest.date < (task_changed_on(progress.goal, progress.end) or date.min):
        return None
    return float((newest.value - start.value) / way)


def _chart_title(goal: Goal) -> str:
    measure = goal.measured_as
    what = _(goal.screen_measure_label) if goal.screen_measure else goal.unit
    if not what and (measure.has_total or measure.is_rated or measure.is_rate):
        what, _ticks = measure.axis([measure.lowest], everyday=True)  # type: ignore[list-item]
    elif what and measure.is_rate:
        what = _("%(unit)s a minute") % {"unit": what}
    parts = [
        what[:1].upper() + what[1:],
        _("On screen") if goal.source == Source.SCREEN else "",
        "" if goal.higher_is_better or measure.is_help else _("Lower is better"),
    ]
    return " · ".join(filter(None, parts))


def _closing(subject: Subject, hers: _HerWords, *, has_goals: bool) -> Iterator[ReportSection]:
    said = subject.commentary
    period = (subject.client, subject.start, subject.end)

    def name_of(activity: Activity) -> str:
        return hers.of_report(activity.name) if activity.is_own else _(activity.name)

    if not has_goals and (used := activities_used(*period)):
        yield ReportSection(_("What we worked on"), "; ".join(map(name_of, used)))
    for name, title in (
        ("comment", _("From the therapist")),
        ("recommendation", _("What comes next")),
        ("home_play", _("Play at home")),
    ):
        words, translated = getattr(said, name), said.translations.get(name, "")
        if words is None and not translated:
            text = subject.others.hidden_in(draft_home_play(*period))
        else:
            text = hers.of_report(words or "", translated)
        if text:
            yield ReportSection(title, text, is_list=words is None and not translated)
