"""What the report says of each goal: its figures, its trend and any change of its target."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from django.db.models import prefetch_related_objects
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from therapy.goals.models import Criterion, Goal, GoalState
from therapy.goals.wording import change_of, criterion_text, is_reworded, threshold_phrase
from therapy.measures.scales import Source, rating_text
from therapy.progress.breakdown import breakdown_of
from therapy.progress.points import Point
from therapy.progress.queries import GoalProgress, attainment_t_score
from therapy.progress.verdicts import Trend
from therapy.reports.drafting import draft_paragraph, latest_of
from therapy.reports.numbering import label_of, numbers_of
from therapy.reports.progress.content import Fact, ReportGoal
from therapy.reports.subject import Edition, Judgement, Subject
from therapy.reports.wording import dated, day_text, period_text
from therapy.stats import Verdict
from therapy.stats.figures import RATINGS

_MOST_DATES_LISTED = 4


def _facts(progress: GoalProgress) -> list[Fact]:
    latest, pooled = latest_of(progress.points), progress.pooled
    measure = progress.goal.measured_as
    # Help that was recorded step by step is given with the steps.
    says_help = latest and not measure.is_help and (pooled.help_text or not measure.has_steps)
    return [
        Fact(_("This period"), progress.value_text or _("Not observed"), strong=True),
        Fact(_("Sessions"), str(len(progress.points)) if latest else ""),
        Fact(_("Latest"), dated(clinical_result(latest), latest.date) if latest else ""),
        Fact(_("Baseline"), progress.baseline_text or _("Not recorded")),
        Fact(_("Help"), (pooled.help_text or _("Not recorded")) if says_help else ""),
        Fact(_("Cues"), pooled.cues_text),
        Fact(_("Criterion"), progress.criterion_text),
        Fact(_("Not counted"), _held_back(progress)),
        Fact(_("Status"), _status(progress), strong=bool(progress.criterion_reached_on)),
    ]


def _held_back(progress: GoalProgress) -> str:
    """The latest few sessions whose figures read as on target, each with why it did not count."""
    points = [point for point in progress.points if point.is_held_back]
    listed = [dated(point.reason, point.date) for point in points[-_MOST_DATES_LISTED:]]
    if more := len(points) - len(listed):
        listed.append(_("%(count)s earlier") % {"count": more})
    return capfirst("; ".join(listed))


def clinical_result(point: Point) -> str:
    return point.pooled.help_text if point.goal.measured_as.is_help else point.text


def _status(progress: GoalProgress) -> str:
    if day := progress.criterion_reached_on:
        return _("Criterion reached on %(day)s") % {"day": day_text(day)}
    if earlier := progress.earlier_criteria_reached:
        text = _("Earlier criterion reached on %(day)s. The new one is not yet reached")
        return text % {"day": day_text(earlier[-1][1])}
    is_judged = progress.history and progress.criterion.confirmed
    return _("Criterion not yet reached") if is_judged else ""


def goal_entries(subject: Subject, goals: Sequence[GoalProgress]) -> list[ReportGoal]:
    results = [result for each in goals for point in each.points for result in point.results]
    prefetch_related_objects(results, "activity")
    for each in goals:
        goal, earlier = each.goal, {id(point.goal): point.goal for point in each.history}
        subject.others.hide_in(goal, goal.parent, *goal.phases.all(), *earlier.values())
    used = {id(each.activity): each.activity for each in results}
    subject.others.hide_in(*(each for each in used.values() if each and each.is_own))
    return [_entry(subject, *each) for each in zip(goals, numbers_of(goals), strict=True)]


def outcome_text(progress: GoalProgress) -> str:
    """Empty for a goal that was still open at the period's end."""
    goal = progress.goal
    if not goal.closed_on:
        return ""
    wording = _("Marked met %(day)s") if goal.state == GoalState.MET else _("Discontinued %(day)s")
    return wording % {"day": day_text(goal.closed_on)}


def _entry(subject: Subject, progress: GoalProgress, number: str) -> ReportGoal:
    said, trend = subject.commentary.on(progress.goal.pk), progress.trend
    paragraph = said.paragraph
    if paragraph is None:
        paragraph = draft_paragraph(progress, subject.client)
    else:
        paragraph = subject.without_names(paragraph)
    facts, parent = _facts(progress), progress.goal.parent
    details = _details(progress, subject.edition)
    if breakdown := breakdown_of(progress.points):
        name = _("Step by step") if progress.goal.measured_as.has_steps else _("Row by row")
        details.insert(0, Fact(name, str(subject.others.hidden_in(breakdown.text))))
    return ReportGoal(
        progress=progress,
        label=label_of(number, parent.title if parent else ""),
        standing=_standing(progress, said.judgement),
        changes=subject.without_names(changes_text(progress)),
        verdict=trend.wording,
        verdict_basis=trend.basis,
        judgement=str(Judgement(said.judgement).label) if said.judgement else "",
        facts=[fact for fact in facts if fact.text],
        paragraph=paragraph.strip(),
        details=[fact for fact in (*details, *_levels(progress)) if fact.text],
    )


def _standing(progress: GoalProgress, judgement: str) -> str:
    goal = progress.goal
    active = str(GoalState.ACTIVE.label)
    if goal.due_on:
        active = _("Active, due %(day)s") % {"day": day_text(goal.due_on)}
    # Her judgment prints beside this, and she may mark the goal met only after the period.
    state = outcome_text(progress) or ("" if judgement == Judgement.MET else active)
    where = goal.get_source_display() if goal.source == Source.SCREEN else ""
    return " · ".join(filter(None, [where, state]))


def _details(progress: GoalProgress, edition: Edition) -> list[Fact]:
    """What a reader needs in order to compare one session with another."""
    if edition == Edition.DISCHARGE:
        return []
    settings = dict.fromkeys(
        f"{result.activity} ({result.settings_text})"
        if result.settings_text
        else str(result.activity)
        for point in progress.points
        for result in point.results
        if result.activity
    )
    changes = (
        _("%(change)s from %(day)s") % {"change": line.label, "day": day_text(line.starts_on)}
        for line in progress.phase_lines
    )
    earlier = [
        Fact(_("Earlier criterion reached on %(day)s") % {"day": day_text(day)}, criterion)
        for criterion, day in progress.earlier_criteria_reached
    ]
    return [
        Fact(_("Effect size"), effect_text(progress.trend)),
        Fact(_("Baseline sessions"), baseline_text(progress.trend)),
        *earlier,
        Fact(_("Activities and settings"), "; ".join(settings)),
        Fact(_("Changes"), "; ".join(changes)),
    ]


def _levels(progress: GoalProgress) -> list[Fact]:
    return [
        Fact(_("Level %(level)s") % {"level": rating_text(n)}, text)
        for n, text in enumerate(progress.goal.attainment_levels, RATINGS[0])
    ]


def goal_changes(progress: GoalProgress) -> Iterator[str]:
    """Those up to the period's end, since the report sets its results beside the first ones."""
    goal = progress.goal
    for old, new in pairwise(goal.criteria.all()):
        (before, after), day = change_of(goal, new), day_text(new.starts_on)
        was, now = _contrast(goal, old, new)
        parts = {"day": day, "was": was, "now": now}
        if new.starts_on > progress.end:
            # Before goals had a history, a new target rewrote the sentence for all time.
            if (
                was != now
                and new.confirmed
                and goal.sentence_is_built
                and "sentence" not in new.replaced
            ):
                yield _("After this period, on %(day)s, the target becomes %(now)s.") % parts
            continue
        if is_reworded(goal, new):
            same = before.sentence == after.sentence
            words = before.title if same or not before.sentence else before.sentence.rstrip(".")
            text = _("The goal was changed on %(day)s. Results before then were for “%(words)s”.")
            yield text % {"day": day, "words": words}
        if new.confirmed and not old.confirmed:
            yield _("The target was set on %(day)s.") % parts
        elif was != now and new.confirmed:
            yield _("The target was changed on %(day)s, from %(was)s to %(now)s.") % parts
        if before.due_on and before.due_on != after.due_on:
            text = _("The due date was changed on %(day)s. It had been %(due)s.")
            yield text % {"day": day, "due": day_text(before.due_on)}


def _contrast(goal: Goal, old: Criterion, new: Criterion) -> tuple[str, str]:
    """The shortest wording in which all of the change shows."""
    changed = {name for name, value in new.terms.items() if value != old.terms[name]}
    if changed == {"threshold"} and not goal.measured_as.is_ordinal:
        return threshold_phrase(goal, old), threshold_phrase(goal, new)
    return f"“{criterion_text(goal, old)}”", f"“{criterion_text(goal, new)}”"


def changes_text(progress: GoalProgress) -> str:
    return " ".join([*progress.trend.changes, *goal_changes(progress)])


def baseline_text(trend: Trend) -> str:
    """Which sessions the effect sizes start from, and whether any only stands in."""
    if not trend.effect_sizes:
        return ""
    days = [point.date for point in trend.baseline]
    if len(days) > _MOST_DATES_LISTED:
        span = {"count": len(days), "period": period_text(days[0], days[-1])}
        listed = _("%(count)s, from %(period)s") % span
    else:
        listed = "; ".join(map(day_text, days))
    return f"{listed}. {trend.borrowed_text}".strip()


def effect_text(trend: Trend) -> str:
    """Empty until there are enough sessions in the period."""
    if not (found := trend.effect_sizes):
        return ""
    low, high = map(_signed, found.nap_ci95)
    figures = {"nap": _signed(found.nap), "low": low, "high": high, "tau": _signed(found.tau_u)}
    text = _("NAP %(nap)s (95%% interval %(low)s to %(high)s); Tau-U %(tau)s") % figures
    if found.slope is None:
        return text
    slope = str(trend.goal.measured_as.slope_words)
    return f"{text}; {slope % {'slope': _signed(found.slope, plus=True)}}"


def footnotes(goals: Sequence[GoalProgress], edition: Edition) -> list[Fact]:
    verdicts = {each.trend.verdict for each in goals} - {Verdict.NOT_ENOUGH_DATA}
    facts = []
    if (score := attainment_t_score(goals)) is not None:
        text = _("%(score).1f (50 is the expected level)") % {"score": score}
        facts.append(Fact(_("Goal attainment T-score"), text, strong=True))
    if not verdicts:
        return facts
    notes = [_("A trend describes the results. It cannot show the reason for a change.")]
    if Verdict.NO_CLEAR_CHANGE in verdicts:
        notes.append(
            _(
                "“No clear change yet” means that a change cannot yet be told from everyday ups "
                "and downs; gradual gains often take longer to show."
            )
        )
    if edition == Edition.CLINICAL and any(each.trend.effect_sizes for each in goals):
        notes.append(
            _(
                "NAP is the share of pairs of a baseline session and one from this period in which "
                "the later is better (0.50 is chance). Tau-U allows for a trend in the baseline."
            )
        )
    return [*facts, Fact(_("Reading the trends"), " ".join(notes))]


def _signed(number: float, *, plus: bool = False) -> str:
    text = f"{number:+.2f}" if plus else f"{number:.2f}"
    return "0.00" if float(text) == 0 else text.replace("-", "−")
