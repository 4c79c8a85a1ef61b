"""Matches each goal, skill and activity in an export to a stored one, or drafts a new one."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from decimal import Decimal
from typing import Any, TypeVar
from uuid import UUID, uuid4

from django.core.exceptions import ValidationError
from django.db.models import Model
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.catalog.models import Activity, ActivityKind, Skill
from therapy.clients.services import refuse_goal_if_leaving
from therapy.db.bulk import batches
from therapy.goals.models import Criterion, Goal, Phase
from therapy.goals.screen_measures import offers_of
from therapy.imports.problems import quoted
from therapy.imports.results.changes import GoalPlan
from therapy.imports.results.copies.rows import CopiedGoal, CopyReader
from therapy.imports.results.copies.shapes import GOAL_FIELDS
from therapy.measures.scales import Source

_Entry = TypeVar("_Entry", Skill, Activity)
_FIRST_POSITION = 1000
_LAST_POSITION = 32_767

# All but the bits that give a UUID's version and variant.
_RANDOM_BITS = 0xFFFFFFFF_FFFF_0FFF_3FFF_FFFFFFFFFFFF

_Key = tuple[UUID, UUID]


class Catalog:
    def __init__(self, definitions: dict[str, dict[str, Any]], author: User | None) -> None:
        self._definitions, self._author = definitions, author
        self._stored: list[Skill | Activity] = [*Skill.objects.all(), *Activity.objects.all()]
        self._by_slug: dict[tuple[type, str], Any] = {(type(e), e.slug): e for e in self._stored}
        self._by_name: dict[tuple[type, str], Any] = {
            (type(each), each.name.casefold()): each for each in self._stored
        }
        self._drafts: list[Skill | Activity] = []
        self._links: list[Any] = []

    def find(self, kind: type[_Entry], slug: str, name: str = "") -> _Entry:
        """By its key, or else its name, since no two entries share one. Raises ValueError."""
        if (kind, slug) not in self._by_slug:
            definition = self._definitions.get(slug) or {"slug": slug, "name": name, "position": 0}
            named = (kind, definition["name"].casefold())
            if named not in self._by_name:
                if not (slug.startswith("own-") and definition["name"]):
                    text = _("This Deftdeck has no skill or activity %s. It may need updating.")
                    raise ValueError(text % quoted(name or slug))
                self._by_name[named] = self._draft(kind, definition)
            self._by_slug[kind, slug] = self._by_name[named]
        found: _Entry = self._by_slug[kind, slug]
        return found

    def needed(self, used: set[Any]) -> tuple[list[Skill | Activity], list[Model]]:
        """The drafts that are `used`, in their old order after those here, and their links."""
        links = [link for link in self._links if link.activity in used]
        used = used | {link.skill for link in links}
        drafts = sorted((each for each in self._drafts if each in used), key=lambda e: e.position)
        first = max([_FIRST_POSITION, *(each.position + 1 for each in self._stored)])
        for position, draft in enumerate(drafts, first):
            draft.position = min(position, _LAST_POSITION)
        return drafts, links

    def _draft(self, kind: type[_Entry], definition: dict[str, Any]) -> _Entry:
        shared = {key: definition.get(key) for key in ("slug", "name", "position", "retired_at")}
        draft = kind(author=self._author, **shared)
        about, watch_for = definition.get("about", ""), definition.get("watch_for", [])
        if isinstance(draft, Skill):
            draft.description, draft.watch_for = about, watch_for
        else:
            steps = [{"text": line} for line in definition.get("how_to_play", [])]
            draft.kind, draft.summary = ActivityKind.OWN, about
            draft.guide = {"how_to_play": steps, "watch_for": watch_for}
            if translations := definition.get("translations"):
                draft.guide["translations"] = translations
            draft.counters = [
                {"key": f"{counter['type']}_{counter['slot']}", "hint": "", **counter}
                for counter in definition.get("counters", [])
            ]
            skills = {self.find(Skill, slug) for slug in definition.get("skills", [])}
            self._links += [Activity.skills.through(activity=draft, skill=each) for each in skills]
        self._drafts.append(draft)
        return draft


def known_as(client_id: UUID, written: UUID) -> tuple[UUID, UUID]:
    """The two ids that an exported row may have here: its own, or one derived for this child.

    The derived id is used when its own is taken, as when a group's session is split by child.
    Deriving twice gives the original, so the row is recognized if it is exported back.
    """
    return written, UUID(int=written.int ^ (client_id.int & _RANDOM_BITS))


class FreeIds:
    """Gives each new row the id that it has in the file, unless that id is taken."""

    def __init__(self, model: type[Model], keys: Collection[tuple[UUID, UUID]]) -> None:
        self._taken: set[UUID] = set()
        for batch in batches([each for key in keys for each in known_as(*key)]):
            found = model._default_manager.filter(pk__in=batch).order_by()
            self._taken.update(found.values_list("pk", flat=True))

    def take(self, client_id: UUID, written: UUID) -> UUID:
        free = (each for each in known_as(client_id, written) if each not in self._taken)
        self._taken.add(chosen := next(free, None) or uuid4())
        return chosen


def plan_goals(reader: CopyReader, catalog: Catalog) -> dict[_Key, GoalPlan]:
    """By the child's id and the goal's id in the file. Stored goals are never changed."""
    known, ids, plans = _known(reader.goals), FreeIds(Goal, reader.goals), {}
    for key, copied in reader.goals.items():
        try:
            if key in known:
                plans[key] = GoalPlan(copied.client, known[key], is_new=False, first_row=copied.row)
            else:
                plans[key] = _draft(copied, ids.take(*key), catalog)
                if plans[key].goal.is_active:
                    refuse_goal_if_leaving(copied.client)
        except ValueError as error:
            reader.fault("goal_details", str(error), copied.row)
        except ValidationError as refusal:
            reader.fault("goal", refusal.messages[0], copied.row)
    for key, plan in plans.items():
        copied = reader.goals[key]
        if plan.is_new and not (copied.details and _placed(plan, copied, reader, plans)):
            text = _(
                "The file lacks the row with this goal’s goal_details, or the goal above it. "
                "Check its dates, state and phase lines on its page."
            )
            reader.note(text, copied.row)
        elif not plan.is_new and _differs(plan.goal, copied):
            text = _("The goal is here already with other terms. It keeps those that it has.")
            reader.note(text, copied.row)
    return plans


def _known(copies: dict[_Key, CopiedGoal]) -> dict[_Key, Goal]:
    """By id; or else a goal of the same title and kind that no id in the file names."""
    stored: defaultdict[UUID, dict[UUID, Goal]] = defaultdict(dict)
    for batch in batches(list({client_id for client_id, _goal in copies})):
        for goal in Goal.objects.filter(client__in=batch).prefetch_related("criteria"):
            stored[goal.client_id][goal.pk] = goal
    known = {}
    for key in copies:
        if pk := next((each for each in known_as(*key) if each in stored[key[0]]), None):
            known[key] = stored[key[0]].pop(pk)
    for key, copied in copies.items():
        kind = (
            copied.terms["goal"],
            copied.terms["measure"],
            copied.terms["direction"] == "higher",
        )
        source = (copied.details or {}).get("source", copied.source)
        for goal in () if key in known else stored[key[0]].values():
            if (goal.title, goal.measure, goal.higher_is_better, goal.source) == (*kind, source):
                known[key] = stored[key[0]].pop(goal.pk)
                break
    return known


def _draft(copied: CopiedGoal, pk: UUID, catalog: Catalog) -> GoalPlan:
    terms, details = copied.terms, copied.details or {}
    fields: dict[str, Any] = {"starts_on": terms["criteria"][0]["starts_on"]}
    fields |= {"source": copied.source} | {n: details[n] for n in GOAL_FIELDS if n in details}
    goal = Goal(
        id=pk, client=copied.client, title=terms["goal"], measure=terms["measure"], **fields
    )
    goal.higher_is_better = goal.measured_as.direction(terms["direction"] == "higher")
    if "measured_by" in details:
        goal.measured_by = catalog.find(Activity, details["measured_by"])
    plan = GoalPlan(copied.client, goal, is_new=True, first_row=copied.row)
    plan.criteria = [Criterion(goal=goal, **each) for each in terms["criteria"]]
    versions = {each["starts_on"]: each for each in details.get("versions", [])}
    for criterion in plan.criteria:
        version = versions.get(criterion.starts_on, {})
        criterion.confirmed &= not version.get("unsure")
        criterion.own_terms = version.get("own_terms", [])
        criterion.replaced = version.get("replaced", {})
    skills = {catalog.find(Skill, slug) for slug in details.get("skills", [])}
    plan.related_rows += [Goal.skills.through(goal=goal, skill=skill) for skill in skills]
    plan.related_rows += [Phase(goal=goal, **each) for each in details.get("phases", [])]
    _check(goal, [goal.baseline, *(each.threshold for each in plan.criteria)])
    return plan


def _check(goal: Goal, figures: list[Decimal | None]) -> None:
    if goal.is_active == bool(goal.closed_on) or (goal.due_on or date.max) < goal.starts_on:
        raise ValueError(_("This goal’s dates and state do not agree."))
    if goal.measured_as.has_total != bool(goal.total) or (
        goal.rows and sum(row["most"] for row in goal.rows) != goal.total
    ):
        raise ValueError(_("This goal’s measure, rows and total do not agree."))
    if activity := goal.measured_by:
        offer = offers_of(activity).get(goal.screen_measure)
        if not (activity.game and offer and offer.measure == goal.measure):
            raise ValueError(_("That activity does not measure this."))
    on_screen = goal.screen_measure or goal.measured_as.needs_screen
    if (on_screen and not activity) or (activity and goal.source != Source.SCREEN):
        raise ValueError(_("This goal needs the on-screen activity that measures it."))
    for figure in (each for each in figures if each is not None):
        if not goal.measured_as.allows(figure):
            raise ValueError(_("%s is not a target or baseline for this measure.") % figure)


def _placed(
    plan: GoalPlan, copied: CopiedGoal, reader: CopyReader, plans: dict[_Key, GoalPlan]
) -> bool:
    """Puts an objective under its goal, if the file has that."""
    if not (copied.details and "parent" in copied.details):
        return True
    key = (plan.client.pk, copied.details["parent"])
    if (
        key not in plans
        or plans[key].goal.parent_id
        or "parent" in (reader.goals[key].details or {})
    ):
        plan.goal.closed_with_parent = False
        return False
    plan.goal.parent_id = plans[key].goal.pk
    return True


def _differs(goal: Goal, copied: CopiedGoal) -> bool:
    criteria = [{"starts_on": each.starts_on, **each.terms} for each in goal.criteria.all()]
    state = (copied.details or {}).get("state", goal.state)
    return (criteria, goal.state) != (copied.terms["criteria"], state)
