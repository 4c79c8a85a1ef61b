"""Lists recent imports, and undoes one."""

from collections import Counter
from dataclasses import dataclass, field
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.db.locks import giving_way
from therapy.imports.models import Import, ImportedChild
from therapy.imports.storing import KEPT_FOR, in_turns
from therapy.imports.undoing import children, goals, visits
from therapy.imports.undoing.plan import Step, UndoPlan


def imports_of(user: User | None) -> QuerySet[Import]:
    """The user's imports, and command-line imports of her children. No user gets them all."""
    kept = Import.objects.filter(at__gte=timezone.now() - KEPT_FOR)
    if not user:
        return kept
    if user.is_admin:
        return kept.filter(Q(user=user) | Q(user=None))
    hers = ImportedChild.objects.filter(client__in=Client.objects.visible_to(user))
    return kept.filter(Q(user=user) | Q(user=None, pk__in=hers.values("source")))


def _in_reach(source: Import, user: User | None) -> QuerySet[ImportedChild]:
    """The children on the user's care teams, and for an admin those with no care team."""
    if not user:
        return source.children.all()
    in_reach = Q(client__in=Client.objects.visible_to(user))
    if user.is_admin:
        team = Client.care_team.through.objects.filter(client=OuterRef("client"))
        in_reach |= Q(~Exists(team))
    return source.children.filter(in_reach)


def recent_imports(user: User | None) -> list[tuple[Import, str, bool]]:
    """Each with its summary, and whether any of it is left to undo."""
    left = Exists(ImportedChild.objects.filter(source=OuterRef("pk")))
    found = imports_of(user).annotate(is_left=left)
    return [(source, summary(source), source.is_left) for source in found]


def summary(source: Import) -> str:
    labels = {
        "added": _("Children added"),
        "changed": _("Children changed"),
        "joined": _("Children assigned"),
        "mandates": _("Mandates added or changed"),
        "results": _("Results added"),
        "sessions": _("Sessions added"),
        "sessions_updated": _("Sessions changed"),
        "goals_created": _("Goals added"),
        "missed": _("Missed visits added"),
        "replaced": _("Results replaced"),
        "targets_corrected": _("Targets corrected"),
        "goals_worded": _("Goals given their words"),
    }
    counts = ((label, source.counts.get(key)) for key, label in labels.items())
    return " · ".join(f"{label}: {count:,}" for label, count in counts if count)


@dataclass
class Undone:
    """What undoing did, or would do."""

    out_of_reach: int
    counts: Counter[Step] = field(default_factory=Counter)
    reasons: dict[tuple[Client, str], None] = field(default_factory=dict)

    @property
    def steps(self) -> list[str]:
        """Such as "12 sessions are removed." Empty if nothing can be undone."""
        return [step.sentence % n for step, n in self.counts.items() if step.sentence is not None]

    @property
    def kept(self) -> list[tuple[Client, str]]:
        return [*self.reasons]

    def plan(self, source: Import, rows: list[ImportedChild]) -> UndoPlan:
        plan = UndoPlan(source, rows)
        going = goals.plan_goals(plan, visits.plan_visits(plan))
        goals.plan_words(plan)
        goals.plan_targets(plan)
        visits.plan_catalog(plan)
        children.plan_children(plan, going.union(children.plan_mandates(plan)))
        self.counts.update({step: len(items) for step, items in plan.steps.items()})
        self.reasons |= dict.fromkeys(plan.kept)
        return plan


def undo_import(*, user: User | None, source: Import, dry_run: bool = False) -> Undone:
    """Undoes all that can be undone, in turns, from the last child to the first.

    Each turn is planned under its own lock, so work done meanwhile stays too. If this is stopped,
    calling it again does the rest. `user` is None for the command line, which reaches every child.
    """
    rows = _in_reach(source, user)
    listed = [*rows.order_by("-pk").values_list("pk", "client_id", "weight", named=True)]
    everyone = source.children.values("client").distinct().count()
    done = Undone(everyone - len({each.client_id for each in listed}))
    for turn in in_turns(listed, _("Looking for later work") if dry_run else _("Undoing")):
        theirs = rows.filter(pk__in=[each.pk for each in turn])
        if dry_run:
            done.plan(source, _merged(theirs))
            continue
        with giving_way(), transaction.atomic():
            _carry_out(done.plan(source, _merged(theirs)), user)
    return done


def _merged(rows: QuerySet[ImportedChild]) -> list[ImportedChild]:
    """One for each child. An import that was stopped and then finished may have noted her twice."""
    first: dict[UUID, ImportedChild] = {}
    for row in rows.select_related("client").order_by("pk"):
        if (changes := first.setdefault(row.client_id, row).changes) is not row.changes:
            for key, value in row.changes.items():
                if changes.setdefault(key, value) is not value and isinstance(value, list):
                    changes[key] += value
    return [*first.values()]


def _carry_out(plan: UndoPlan, user: User | None) -> None:
    staying = {client.pk for client, _reason in plan.kept}
    over = [each.client_id for each in plan.children if each.client_id not in staying]
    if not (over or any(step.sentence is not None for step in plan.steps)):
        return
    plan.source.children.filter(client__in=over).delete()
    removed: dict[UUID, list[UUID]] = {each.client_id: [] for each in plan.children}
    for visit in plan.steps.get(visits.REMOVE, []):
        removed[visit.client_id].append(visit.pk)
    for step, items in plan.steps.items():
        step.action(items)
    source = plan.source.pk
    Import.objects.filter(pk=source).update(undone_at=timezone.now(), unfinished="")
    events = ((pk, {"source": source, "participants": ids}) for pk, ids in removed.items())
    audit.record_each(user, "import.undo", events)
