"""A child's present levels. Every drafted sentence restates something that was recorded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from hashlib import sha256

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.clients.models import Client, ReviewKind
from therapy.clients.other_children import OtherChildren
from therapy.progress.breakdown import breakdown_of
from therapy.progress.queries import GoalProgress, client_progress
from therapy.progress.summaries import attendance_summary, period_results, skill_summaries
from therapy.reports.drafting import draft_paragraph
from therapy.reports.progress.goals import changes_text
from therapy.reports.wording import day_text, period_text
from therapy.reviews.models import Assessment, PresentLevels
from therapy.sessions.queries import visits_in

# What is newer than this belongs to the review in hand, and what is older to an earlier one.
IN_HAND = timedelta(days=120)
# How long after the meeting she may still be writing it up.
WRITING_UP = timedelta(days=30)
_YEAR, _LONGEST_YEAR = timedelta(days=365), timedelta(days=456)


@dataclass
class Review:
    """The review that is coming, or has just been held."""

    client: Client
    today: date

    @cached_property
    def held_days(self) -> list[date]:
        held = self.client.held_reviews.filter(kind=ReviewKind.REVIEW).order_by("-held_on")
        return list(held.values_list("held_on", flat=True))

    @cached_property
    def others(self) -> OtherChildren:
        return OtherChildren.of(self.client.pk)

    @cached_property
    def written(self) -> list[PresentLevels]:
        return list(self.client.present_levels.all())

    @cached_property
    def saved(self) -> PresentLevels | None:
        if not self.written or (latest := self.written[0]).ends_on <= self.today - IN_HAND:
            return None
        is_over = any(latest.ends_on <= day < self.today - WRITING_UP for day in self.held_days)
        return None if is_over else latest

    @property
    def held_on(self) -> date | None:
        return next((day for day in self.held_days if day >= self.today - WRITING_UP), None)

    @cached_property
    def start(self) -> date:
        """The day of last year's review or, with none recorded, a year ago."""
        if self.saved:
            return self.saved.starts_on
        last = (day for day in self.held_days if IN_HAND <= self.today - day <= _LONGEST_YEAR)
        return next(last, self.today - _YEAR)

    @cached_property
    def goals(self) -> list[GoalProgress]:
        """The year's: without those that ended before its first result, or that follow it."""
        coming = self.client.goals.filter(
            continues__isnull=False, starts_on__gt=self.today - WRITING_UP
        )
        new = set(coming.values_list("pk", flat=True))
        return [
            each
            for each in client_progress(
                self.client, self.start, self.today, open_on=self.start + WRITING_UP
            )
            if each.points or not (each.goal.pk in new or self._is_from_before(each))
        ]

    def _is_from_before(self, progress: GoalProgress) -> bool:
        goal = progress.goal
        return (
            goal.starts_on < self.start and (goal.closed_on or date.max) < self.start + WRITING_UP
        )

    @cached_property
    def draft(self) -> str:
        goals = [_goal_text(each, self.client) for each in self.goals]
        parts = [
            _attendance(self.client, self.start, self.today),
            *(goals or [_("No goal is recorded for this period.")]),
            "\n".join(_skills(self.client, self.start, self.today)),
        ]
        return "\n\n".join(filter(None, parts))

    @property
    def draft_digest(self) -> str:
        return sha256(self.draft.encode()).hexdigest()

    @property
    def is_outdated(self) -> bool:
        return bool(self.saved and self.saved.draft_digest != self.draft_digest)

    def page(self, earlier: PresentLevels | None = None) -> "Page":
        scores, others = self.client.assessments.all(), self.others
        if earlier:
            scores = scores.filter(given_on__lte=earlier.ends_on + WRITING_UP)
        if row := earlier or self.saved:
            start, end, text = row.starts_on, row.ends_on, row.text
        else:
            start, end, text = self.start, self.today, self.draft
        return Page(start, end, others.hidden_in(text), [_score(each, others) for each in scores])


@dataclass(frozen=True)
class Page:
    """As it is shown, copied and printed, with other children's names hidden."""

    start: date
    end: date
    text: str
    scores: Sequence[str]

    @property
    def period(self) -> str:
        return period_text(self.start, self.end)

    @property
    def scores_text(self) -> str:
        return "\n".join(self.scores) or _("No test scores are recorded.")

    @property
    def plain_text(self) -> str:
        heading = _("Occupational therapy, %s") % self.period
        return "\n\n".join([heading, self.text, _("Test scores:") + f"\n{self.scores_text}"])


def _score(assessment: Assessment, others: OtherChildren) -> str:
    # Tests are named for their authors, whose last name a classmate may share.
    test = others.hidden_in(assessment.test, screened=True)
    return f"{test}, {day_text(assessment.given_on)}: {others.hidden_in(assessment.scores)}"


def _attendance(client: Client, start: date, end: date) -> str:
    summary = attendance_summary(visits_in(client, start, end))
    if not (summary.attended or summary.missed):
        return _("No therapy session is recorded for this period.")
    text = ngettext(
        "The record for this period shows that %(name)s attended %(count)s therapy session.",
        "The record for this period shows that %(name)s attended %(count)s therapy sessions.",
        summary.attended,
    ) % {"name": client.short_name, "count": summary.attended}
    if not summary.missed:
        return text
    reasons = "; ".join(f"{reason.lower()}: {times}" for reason, times in summary.missed)
    missed = ngettext(
        "One session was missed (%(reasons)s).",
        "%(count)s sessions were missed (%(reasons)s).",
        summary.missed_total,
    )
    return f"{text} {missed % {'count': summary.missed_total, 'reasons': reasons}}"


def _goal_text(progress: GoalProgress, client: Client) -> str:
    goal = progress.goal
    heading = _("Objective: %s") if goal.parent_id else _("Goal: %s")
    sentences = [draft_paragraph(progress, client), changes_text(progress)]
    if breakdown := breakdown_of(progress.points):
        sentences.append(breakdown.text)
    return f"{heading % (goal.sentence or goal.title)}\n{' '.join(filter(None, sentences))}"


def _skills(client: Client, start: date, end: date) -> Iterator[str]:
    """Only trials that were logged against a skill itself: a goal's are given with the goal."""
    for summary in skill_summaries(period_results(client, start, end)):
        if (pooled := summary.pooled).trials:
            figures = "; ".join(filter(None, [pooled.accuracy_text(), pooled.help_text]))
            words = {"skill": summary.skill, "figures": figures}
            yield _("%(skill)s, over the whole period: %(figures)s.") % words
