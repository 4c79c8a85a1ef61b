"""Lists recent imports, and undoes one."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.db.bulk import batches
from therapy.imports.goals import undoing as goals
from therapy.imports.models import Import, ImportedChild, UndoPlan
from therapy.imports.results import undoing as results
from therapy.imports.roster import undoing as roster
from therapy.imports.storing import KEPT_FOR

_LISTED = 10


def imports_of(user: User | None) -> QuerySet[Import]:
    """The user's imports, and command-line imports of her children. No user gets them all."""
    kept = Import.objects.filter(at__gte=timezone.now() - KEPT_FOR)
    if not user:
        return kept
    if user.is_admin:
        return kept.filter(Q(user=user) | Q(user=None))
    hers = ImportedChild.objects.filter(client__in=Client.objects.visible_to(user))
    return kept.filter(Q(user=user) | Q(user=None, pk__in=hers.values("source")))


def _children_in_reach(source: Import, user: User | None) -> QuerySet[ImportedChild]:
    """The children on the user's care teams, and for an admin those with no care team."""
    children = source.children.select_related("client").order_by("pk")
    if not user:
        return children
    in_reach = Q(client__in=Client.objects.visible_to(user))
    if user.is_admin:
        team = Client.care_team.through.objects.filter(client=OuterRef("client"))
        in_reach |= Q(~Exists(team))
    return children.filter(in_reach)


def recent_imports(user: User | None) -> list[tuple[Import, str, bool]]:
    """Each with its summary, and whether any of it is left to undo."""
    left = Exists(ImportedChild.objects.filter(source=OuterRef("pk")))
    found = imports_of(user).annotate(is_left=left)[:_LISTED]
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
        "goals_worded": _("Goals given their words"),
    }
    counts = ((label, source.counts.get(key)) for key, label in labels.items())
    return " · ".join(f"{label}: {count:,}" for label, count in counts if count)


def plan_undo(source: Import, user: User | None) -> UndoPlan:
    """`user` is None for the command line, which reaches every child."""
    children = list(_children_in_reach(source, user))
    plan = UndoPlan(source, children, out_of_reach=source.children.count() - len(children))
    {"roster": roster, "results": results, "goals": goals}[source.kind].plan_undo(plan)
    return plan


@transaction.atomic
def undo_import(*, user: User | None, source: Import) -> UndoPlan:
    """Undoes all that can be undone, and returns what was done and what stays."""
    plan = plan_undo(source, user)
    if not plan.steps:
        return plan
    staying = {client.pk for client, _reason in plan.kept}
    for batch in batches([each.pk for each in plan.children if each.client_id not in staying]):
        ImportedChild.objects.filter(pk__in=batch).delete()
    for action in plan.actions:
        action()
    Import.objects.filter(pk=source.pk).update(undone_at=timezone.now())
    visits = ((each.client_id, plan.participants.get(each.client_id, [])) for each in plan.children)
    events = ((pk, {"source": source.pk, "participants": ids}) for pk, ids in visits)
    audit.record_each(user, "import.undo", events)
    return plan
