"""Goals to start from: those in seeds/goal_bank.toml, and each therapist's own."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.catalog.models import Activity, Skill
from therapy.clients.models import Client
from therapy.clients.names import fold
from therapy.clients.other_children import OtherChildren
from therapy.goals import agreement
from therapy.goals.models import Criterion, Goal, SavedGoal
from therapy.goals.rewording import with_baseline, without_dates
from therapy.goals.services import add_goal
from therapy.goals.wording import write_sentence
from therapy.measures import DEFAULT_MEASURE, MEASURES
from therapy.measures.samples import relabeled
from therapy.measures.scales import Source

_SLOT = "[child]"
# Names that, in small letters, are more likely everyday words: "Will will deal".
_ALSO_WORDS = frozenset({"a", "an", "do", "he", "in", "may", "so", "the", "to", "will"})
# A word with its accents, and any apostrophe in it other than that of a possessive.
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f]|(?<=\w)['’](?![sS]\b)(?=\w))+")

_TEXTS = ("title", "task", "conditions", "unit", "sentence")
# `with_baseline` reads only a whole sentence, and she may type this in the conditions too.
_BASELINE_ASIDE = re.compile(r"(?i) ?\(baseline\b[^()]*\)")


def without_name(text: str, client: Client) -> str:
    whole = f"{client.given_name} {client.family_name} {client.preferred_name}"
    names = {fold(word) for word in _WORD.findall(whole)}

    def replaced(word: re.Match[str]) -> str:
        return _SLOT if fold(word[0]) in names and word[0] not in _ALSO_WORDS else word[0]

    slot = re.escape(_SLOT)
    return re.sub(rf"{slot}(?:[ -]{slot})+", _SLOT, _WORD.sub(replaced, text))


def with_name(text: str, client: Client) -> str:
    return text.replace(_SLOT, client.short_name)


@dataclass(frozen=True, kw_only=True)
class GoalTemplate:
    """Skills and activities are slugs. `criterion` holds what differs from the default."""

    key: str
    title: str
    skills: list[str]
    activities: list[str]
    task: str = ""
    conditions: str = ""
    unit: str = ""
    # Only where she worded it herself.
    sentence: str = ""
    measure: str = DEFAULT_MEASURE
    higher_is_better: bool = True
    source: str = Source.TABLE
    measured_by: str = ""
    screen_measure: str = ""
    screen_measure_label: str = ""
    attainment_levels: list[str] = field(default_factory=list)
    # A row with no `most` is a step. With rows, the total follows from them.
    rows: list[dict[str, Any]] = field(default_factory=list)
    total: int | None = None
    criterion: Mapping[str, Any] = field(default_factory=dict)
    is_own: bool = False

    @property
    def terms(self) -> dict[str, Any]:
        terms = {**Criterion().terms, **self.criterion}
        out_of = self.criterion.get("out_of", terms["needed"])
        return {**terms, "threshold": Decimal(str(terms["threshold"])), "out_of": out_of}

    @property
    def scale(self) -> dict[str, Any]:
        """The goal's `rows` and `total`."""
        rows = [{"most": 1, **row} for row in self.rows]
        return {"rows": rows, "total": sum(row["most"] for row in rows) or self.total}

    def parts_for(self, client: Client) -> dict[str, Any]:
        """The goal's fields that need no query."""
        return {
            **{name: with_name(getattr(self, name), client) for name in _TEXTS},
            "attainment_levels": [with_name(text, client) for text in self.attainment_levels],
            "rows": relabeled(self.scale["rows"], lambda text: with_name(text, client)),
            "total": self.scale["total"],
            "measure": self.measure,
            "higher_is_better": MEASURES[self.measure].direction(self.higher_is_better),
            "source": self.source,
            "screen_measure": self.screen_measure,
            "screen_measure_label": self.screen_measure_label,
        }

    def fields_for(self, client: Client) -> dict[str, Any]:
        return {
            **self.parts_for(client),
            "skills": Skill.objects.in_use_for(self.skills),
            "measured_by": Activity.objects.filter(slug=self.measured_by).first(),
        }

    def sentence_for(self, client: Client) -> str:
        goal = Goal(**self.parts_for(client))
        return goal.sentence or write_sentence(goal, Criterion(**self.terms), client.short_name)


@cache
def built_in() -> Mapping[str, GoalTemplate]:
    """By key, in the file's order."""
    text = (settings.SEEDS_DIR / "goal_bank.toml").read_text(encoding="utf-8")
    return {key: GoalTemplate(key=key, **terms) for key, terms in tomllib.loads(text).items()}


def entries_for(user: User) -> dict[str, GoalTemplate]:
    """Her own, newest first, and then the built-in ones."""
    own = (
        GoalTemplate(key=str(each.pk), is_own=True, **each.terms) for each in user.saved_goals.all()
    )
    return {**{entry.key: entry for entry in own}, **built_in()}


def add_goal_from(
    entry: GoalTemplate,
    *,
    user: User | None,
    client: Client,
    starts_on: date,
    criterion: Mapping[str, Any] | None = None,
    **changes: Any,
) -> Goal:
    """`changes` are further fields of the goal, such as `due_on`, `baseline` or `parent`."""
    fields = {**entry.fields_for(client), "starts_on": starts_on, **changes}
    skills, terms = fields.pop("skills"), {**entry.terms, **(criterion or {})}
    if not fields["sentence"]:
        fields["sentence"] = write_sentence(Goal(**fields), Criterion(**terms), client.short_name)
        fields["sentence_is_built"] = True
    else:
        terms["own_terms"] = agreement.own_terms(fields["sentence"], fields | terms)
        terms["confirmed"] = not agreement.conflicts(fields["sentence"], fields | terms)
    return add_goal(user=user, client=client, skills=skills, criterion=terms, **fields)


@transaction.atomic
def save_goal(*, user: User, goal: Goal) -> SavedGoal:
    """Leaves out children's names, the baseline and the dates. Saving it twice keeps one."""
    client, criterion = goal.client, goal.criterion_on(date.max)
    others = OtherChildren.seen_by(user, client.pk)

    def for_anyone(text: str) -> str:
        text = _BASELINE_ASIDE.sub("", others.hidden_in(text))
        return without_dates(without_name(text, client))

    texts = {name: getattr(goal, name) for name in _TEXTS}
    texts["sentence"] = with_baseline(goal.sentence, goal, None)
    used = Activity.objects.filter(results__goal=goal).distinct()
    terms = {
        **{name: for_anyone(text) for name, text in texts.items()},
        "attainment_levels": [for_anyone(text) for text in goal.attainment_levels],
        "measure": str(goal.measure),
        "higher_is_better": goal.higher_is_better,
        "source": str(goal.source),
        "measured_by": goal.measured_by.slug if goal.measured_by else "",
        "screen_measure": goal.screen_measure,
        "screen_measure_label": goal.screen_measure_label,
        "skills": [skill.slug for skill in goal.skills.all()],
        "activities": [goal.measured_by.slug] if goal.measured_by else [each.slug for each in used],
        "criterion": {**criterion.terms, "threshold": str(criterion.threshold)},
    }
    if goal.total:
        terms["rows"] = relabeled(goal.rows, for_anyone)
        terms["total"] = goal.total
    if goal.sentence_is_built:
        terms["sentence"] = ""
    if same := next((each for each in user.saved_goals.all() if each.terms == terms), None):
        return same
    saved = SavedGoal.objects.create(owner=user, terms=terms)
    audit.record(user, "bank.save", client.pk, goal=goal.pk, entry=saved.pk)
    return saved


@transaction.atomic
def remove_saved(*, user: User, entry_id: UUID) -> None:
    """Goals already written from it are untouched."""
    removed, _models = user.saved_goals.filter(pk=entry_id).delete()
    if removed:
        audit.record(user, "bank.remove", entry=entry_id)
