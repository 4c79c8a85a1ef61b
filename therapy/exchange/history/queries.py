from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.exchange.history.recording import KEPT_FOR
from therapy.exchange.models import Import, ImportedChild

__all__ = ["children_in_reach", "imports_of", "recent_imports", "summary"]

_LISTED = 10


def imports_of(user: User | None) -> QuerySet[Import]:
    """Her own, and those from the command line that concern her. None is the command line."""
    kept = Import.objects.filter(at__gte=timezone.now() - KEPT_FOR)
    if not user:
        return kept
    if user.is_admin:
        return kept.filter(Q(user=user) | Q(user=None))
    hers = ImportedChild.objects.filter(client__in=Client.objects.visible_to(user))
    return kept.filter(Q(user=user) | Q(user=None, pk__in=hers.values("source")))


def children_in_reach(source: Import, user: User | None) -> QuerySet[ImportedChild]:
    """Those in her care, and for an admin also those who wait to be assigned to someone."""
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
        "results": _("Results added"),
        "sessions": _("Sessions added"),
        "sessions_updated": _("Sessions changed"),
        "goals_created": _("Goals added"),
    }
    counts = ((label, source.counts.get(key)) for key, label in labels.items())
    return " · ".join(f"{label}: {count:,}" for label, count in counts if count)
