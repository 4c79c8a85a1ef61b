"""A report's draft: the therapist's stored wording, checked against the current records."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit.digests import digest_of
from therapy.clients.models import Client, Language
from therapy.goals.models import Goal, GoalState
from therapy.progress.points import Point
from therapy.progress.queries import GoalProgress, client_progress
from therapy.reports.drafting import draft_paragraph, latest_of
from therapy.reports.home_play import draft_home_play
from therapy.reports.models import Report, ReportVersion
from therapy.reports.subject import (
    Commentary,
    Edition,
    Finalized,
    GoalComment,
    Judgement,
    Subject,
    language_of,
)
from therapy.reports.week.records import Records
from therapy.sessions.models import WorkSample
from therapy.sessions.queries import visits_in

# The texts, besides each goal's paragraph, that she may also type in the home language.
TRANSLATED = ("comment", "recommendation", "home_play", "reason")
# The key under which a finalized version's wording also keeps `drafted_goals`.
DRAFTED = "drafted"


@dataclass(frozen=True, kw_only=True)
class GoalWording:
    # None follows the drafted paragraph.
    paragraph: str | None = None
    translation: str = ""
    judgement: str = ""
    with_samples: bool = False
    # The digest of the records that she wrote or judged from.
    basis: str = ""

    @property
    def is_touched(self) -> bool:
        """Whether it says anything that new results could make untrue."""
        return self.paragraph is not None or bool(self.judgement or self.translation)


@dataclass(frozen=True, kw_only=True)
class ReportWording:
    """The therapist's part of one edition, as `Report.wording` stores it."""

    with_notes: bool = False
    # By goal id; only the goals that she has touched.
    goals: dict[str, GoalWording] = field(default_factory=dict)
    comment: str = ""
    recommendation: str = ""
    # None follows the drafted suggestions.
    home_play: str | None = None
    comment_translation: str = ""
    recommendation_translation: str = ""
    home_play_translation: str = ""
    # The rest belong to a correction. It has `dates` if it changes them.
    reason: str = ""
    reason_translation: str = ""
    dates: list[str] | None = None

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "ReportWording":
        goals = {key: GoalWording(**each) for key, each in stored["goals"].items()}
        # Wording that an earlier release stored names its edition too.
        rest = {name: value for name, value in stored.items() if name not in ("edition", DRAFTED)}
        return cls(**{**rest, "goals": goals})

    def dump(self) -> dict[str, Any]:
        return asdict(self)

    def on(self, goal_key: str) -> GoalWording:
        return self.goals.get(goal_key, GoalWording())

    def with_goal(self, key: str, said: GoalWording) -> "ReportWording":
        goals = self.goals | {key: said}
        kept = {key: each for key, each in goals.items() if each.is_touched or each.with_samples}
        return replace(self, goals=kept)

    @property
    def settled(self) -> "ReportWording":
        """As the next correction starts."""
        return replace(self, reason="", reason_translation="", dates=None)


def needs_judgement(goal: Goal, *, has_results: bool) -> bool:
    """Not for a discontinued goal, or an objective not begun. `goal` is as of the period's end."""
    return goal.state != GoalState.DISCONTINUED and (has_results or not goal.parent_id)


def drafted_goals(client: Client, goals: Iterable[GoalProgress]) -> list[dict[str, Any]]:
    """What the records say of each goal, in a form that can be stored."""
    return [
        {
            "key": str(each.goal.pk),
            "title": each.goal.title,
            "is_objective": each.goal.parent_id is not None,
            "paragraph": draft_paragraph(each, client),
        }
        for each in goals
    ]


@dataclass(frozen=True)
class GoalDraft:
    progress: GoalProgress
    drafted: str
    hers: GoalWording
    # A digest of the records that a paragraph or a judgement rests on.
    figures: str

    @property
    def key(self) -> str:
        return str(self.progress.goal.pk)

    @property
    def is_stale(self) -> bool:
        return self.hers.is_touched and self.hers.basis != self.figures

    @property
    def latest(self) -> Point | None:
        return latest_of(self.progress.points)

    @property
    def needs_judgement(self) -> bool:
        return needs_judgement(self.progress.goal, has_results=bool(self.progress.history))

    def cautions(self) -> list[str]:
        """Where "Goal met" would print beside something that denies it."""
        if self.hers.judgement != Judgement.MET:
            return []
        progress, goal, found = self.progress, self.progress.goal, []
        if goal.state != GoalState.MET:
            found.append(
                _("You judged “%(goal)s” as met, but it was not marked met by the period’s end.")
            )
        if not progress.criterion_reached_on:
            found.append(_("You judged “%(goal)s” as met, but its criterion was not reached."))
        return [text % {"goal": goal.title} for text in found]


@dataclass
class ReportDraft:
    # Not stored until she has changed something.
    report: Report
    wording: ReportWording

    @property
    def dates(self) -> tuple[Client, date, date]:
        """A correction's own, if it changes them. The report takes them when that is finalized."""
        report = self.report
        if self.wording.dates:
            start, end = map(date.fromisoformat, self.wording.dates)
            return report.client, start, end
        return report.client, report.starts_on, report.ends_on

    @property
    def is_for_family(self) -> bool:
        return self.report.edition == Edition.FAMILY

    @property
    def language(self) -> Language:
        return Language(language_of(self.report.client, self.report.edition))

    @property
    def is_translated(self) -> bool:
        return self.language != Language.ENGLISH

    def read_records(self) -> Records:
        client, start, end = self.dates
        return Records([client.pk], start, end)

    @cached_property
    def records(self) -> dict[str, str]:
        client, start, end = self.dates
        return self.read_records().digests(client.pk, start, end)

    @cached_property
    def goals(self) -> list[GoalDraft]:
        records = self.records  # first, so that it is never newer than what she is shown
        return [
            GoalDraft(
                progress,
                # The family's edition gives the figures once, with no paragraph to repeat them.
                "" if self.is_for_family else draft_paragraph(progress, self.report.client),
                self.wording.on(str(progress.goal.pk)),
                records.get(str(progress.goal.pk), ""),
            )
            for progress in client_progress(*self.dates)
        ]

    @property
    def goals_with_samples(self) -> set[str]:
        client, _start, end = self.dates
        counts = visits_in(client, date.min, end).present().filter(pk=OuterRef("participant"))
        samples = WorkSample.objects.filter(Exists(counts), goal__client=client).order_by()
        return set(map(str, samples.values_list("goal", flat=True).distinct()))

    @cached_property
    def drafted_home_play(self) -> str:
        return draft_home_play(*self.dates)

    @property
    def figures(self) -> str:
        return digest_of([self.dates[1:], self.records])

    @property
    def corrects(self) -> ReportVersion | None:
        return self.report.latest

    @property
    def begun_with_other_dates(self) -> list[Report]:
        """Open drafts that overlap this new one, such as one begun yesterday that ended "today"."""
        if self.report.revision:
            return []
        client, start, end = self.dates
        same = client.reports.filter(edition=self.report.edition, is_open=True)
        return list(same.filter(starts_on__lte=end, ends_on__gte=start))

    @property
    def typed(self) -> list[str]:
        """Each text of her own that prints."""
        return self.typed_with([each.hers for each in self.goals])

    def typed_with(self, goals: Collection[GoalWording]) -> list[str]:
        wording = self.wording
        texts = [*(each.paragraph for each in goals), *(getattr(wording, n) for n in TRANSLATED)]
        if self.is_translated:
            texts += [*(each.translation for each in goals), *self.translations.values()]
        return [text for text in texts if text]

    @property
    def translations(self) -> dict[str, str]:
        texts = {name: getattr(self.wording, f"{name}_translation") for name in TRANSLATED}
        return {name: text for name, text in texts.items() if text and self.is_translated}

    def subject(self, signer: User, finalized: Finalized | None = None) -> Subject:
        (client, start, end), wording = self.dates, self.wording
        goals = {
            UUID(key): GoalComment(
                each.paragraph,
                each.judgement,
                each.translation if self.is_translated else "",
                each.with_samples,
            )
            for key, each in wording.goals.items()
        }
        return Subject(
            client=client,
            start=start,
            end=end,
            with_notes=wording.with_notes,
            signer=signer,
            edition=Edition(self.report.edition),
            commentary=Commentary(
                goals=goals,
                comment=wording.comment,
                recommendation=wording.recommendation,
                home_play=wording.home_play,
                translations=self.translations,
            ),
            finalized=finalized,
            progress=[each.progress for each in self.goals] if self.is_for_family else None,
        )

    def obstacles(self) -> list[str]:
        found = []
        for goal in self.goals:
            title = {"goal": goal.progress.goal.title}
            if goal.needs_judgement and not goal.hers.judgement:
                found.append(_("Choose your judgment of “%(goal)s”.") % title)
            if goal.is_stale:
                found.append(_("The results of “%(goal)s” changed. Check what you wrote.") % title)
        if self.corrects and not self.wording.reason:
            found.append(_("Give the reason for the correction."))
        return found + self.clashes()

    def clashes(self) -> list[str]:
        """Where a correction's new dates are those of another report."""
        if not self.wording.dates or self.report.edition not in editions_of(*self.dates):
            return []
        return [
            _(
                "This child has another report of this edition with those dates. "
                "Discard or withdraw one of the two."
            )
        ]

    def _translations_left_behind(self) -> list[str]:
        """A translation prints in place of her English, so it would repeat what she corrected."""
        if not (self.corrects and self.is_translated):
            return []
        old, new = ReportWording.load(self.corrects.wording), self.wording
        labels = {
            "comment": _("Your comment"),
            "recommendation": _("Your recommendation"),
            "home_play": _("Play at home"),
        }
        boxes: list[tuple[str, Any, Any, str, str]] = [
            (each.progress.goal.title, old.on(each.key), each.hers, "paragraph", "translation")
            for each in self.goals
        ]
        boxes += [(label, old, new, name, f"{name}_translation") for name, label in labels.items()]
        text = _(
            "“%(box)s”: you changed the English, but not the %(language)s, which is what prints."
        )
        return [
            text % {"box": label, "language": self.language.label}
            for label, was, now, words, translation in boxes
            if getattr(was, words) != getattr(now, words)
            and getattr(was, translation) == getattr(now, translation) != ""
        ]

    def cautions(self) -> list[str]:
        found = [text for goal in self.goals for text in goal.cautions()]
        found += self._translations_left_behind()
        differs = _("“%(goal)s” has another judgment in the finalized %(edition)s: “%(other)s”.")
        for other in editions_of(*self.dates).values():
            if other.edition == self.report.edition or not other.latest:
                continue
            signed = ReportWording.load(other.latest.wording)
            for goal in self.goals:
                if (said := signed.on(goal.key).judgement) not in ("", goal.hers.judgement):
                    words = {"goal": goal.progress.goal.title, "other": Judgement(said).label}
                    found.append(
                        differs % {**words, "edition": other.get_edition_display().lower()}
                    )
        return found


def editions_of(client: Client, start: date, end: date) -> dict[str, Report]:
    """The child's reports with these dates, in the order of `Edition`. None is withdrawn."""
    reports = client.reports.current().with_versions().filter(starts_on=start, ends_on=end)
    found = {report.edition: report for report in reports}
    return {name: found[name] for name in Edition.values if name in found}


def draft_for(client: Client, start: date, end: date, edition: str = "") -> ReportDraft:
    """With no edition: the one that she has finalized or begun, or else the child's usual one."""
    editions = editions_of(client, start, end)
    if not edition:
        report = leading(list(editions.values()))
        edition = report.edition if report else _usual_edition(client)
    if report := editions.get(edition):
        return ReportDraft(report, ReportWording.load(report.wording))
    wording = _starting_wording(client, edition, leading(list(editions.values())))
    report = Report(
        client=client, starts_on=start, ends_on=end, edition=edition, wording=wording.dump()
    )
    return ReportDraft(report, wording)


def leading(reports: list[Report]) -> Report | None:
    """Of one child's editions, the one that stands for her in a queue."""
    order = Edition.values.index
    return min(reports, key=lambda each: (not each.latest, order(each.edition)), default=None)


def _usual_edition(client: Client) -> str:
    """The family's, unless the child's last report was only a clinical one."""
    reports = client.reports.current().exclude(edition=Edition.DISCHARGE)
    last = reports.order_by("-ends_on", "-edition").values_list("edition", flat=True).first()
    return last or Edition.FAMILY.value


def _starting_wording(client: Client, edition: str, sibling: Report | None) -> ReportWording:
    """Another edition lends its judgements, so that they agree, but never a word of its text."""
    last = client.reports.filter(edition=edition).values_list("wording", flat=True).first()
    theirs = ReportWording.load(sibling.wording).goals if sibling else {}
    return ReportWording(
        with_notes=bool(last and last["with_notes"]),
        goals={
            key: GoalWording(judgement=each.judgement, basis=each.basis)
            for key, each in theirs.items()
            if each.judgement
        },
    )
