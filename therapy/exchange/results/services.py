from collections.abc import Callable, Sequence

from django.db import transaction
from django.utils import timezone

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.exchange.dates import DateOrder
from therapy.exchange.results.parts import NOTE_SECTION, GoalPlan, VisitPlan
from therapy.exchange.results.plan import Plan, clients_of, plan_import
from therapy.exchange.results.stored import title_digest
from therapy.exchange.roster.services import PlanChanged
from therapy.exchange.roster.sheet import Sheet
from therapy.goals.services import add_goal, change_criterion
from therapy.notes.models import Note, NoteFormat
from therapy.sessions.imported import PastResult, PastVisit, store_past_visits
from therapy.sessions.models import Participant

__all__ = ["import_results"]

_BATCH = 250


@transaction.atomic
def import_results(
    *,
    user: User | None,
    sheet: Sheet,
    order: DateOrder | None = None,
    previewed: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Plan:
    """Stores all of the sheet or none. `previewed` is the fingerprint of the plan she agreed to."""
    # Two imports at once must not both find a row to be new.
    list(clients_of(user).select_for_update(of=["self"], no_key=True).order_by("pk"))
    plan = plan_import(sheet, user=user, order=order)
    if not plan.visits:
        return plan
    if previewed not in (None, plan.fingerprint):
        raise PlanChanged
    for each in plan.goals:
        _store_goal(user, each)
    for done in range(0, len(plan.visits), _BATCH):
        batch = plan.visits[done : done + _BATCH]
        _store_notes(batch, store_past_visits(user=user, visits=list(map(_past_visit, batch))))
        progress(done + len(batch), len(plan.visits))
    audit.record(user, "results.import", None, **plan.counts)
    return plan


def _store_goal(user: User | None, plan: GoalPlan) -> None:
    changes = plan.target_changes
    if plan.is_new:
        plan.goal = add_goal(
            user=user,
            client=plan.client,
            title=plan.goal.title,
            sentence=plan.goal.sentence,
            starts_on=plan.first_day,
            criterion={"threshold": plan.targets[0][1]} if plan.targets else None,
        )
    for entry, target in changes:
        change_criterion(user=user, goal=plan.goal, starts_on=entry.day, threshold=target)


def _past_visit(plan: VisitPlan) -> PastVisit:
    results = [
        PastResult(
            goal=each.goal,
            successes=entry.successes,
            trials=entry.trials,
            assistance=entry.assistance,
            is_baseline=bool(entry.is_baseline),
            read_as=title_digest(entry.title),
        )
        for entry, each in plan.results
    ]
    return PastVisit(plan.client, plan.day, plan.minutes, results, plan.stored)


def _store_notes(plans: Sequence[VisitPlan], visits: Sequence[Participant]) -> None:
    new, now = [], timezone.now()
    for plan, visit in zip(plans, visits, strict=True):
        if not plan.note_row:
            continue
        fields = {"sections": {NOTE_SECTION: plan.note}, "saved_at": now}
        if hasattr(plan.stored, "note"):
            Note.objects.filter(participant=visit).update(**fields)
        else:
            new.append(
                Note(participant=visit, is_imported=True, format=NoteFormat.NARRATIVE, **fields)
            )
    Note.objects.bulk_create(new)
