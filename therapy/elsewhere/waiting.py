"""Which signed visits and finalized reports have no tick for their present revision."""

from typing import Any

from django.db.models import Case, Exists, Func, IntegerField, OuterRef, Q, QuerySet, Subquery, When

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.elsewhere.models import ReportTick, VisitTick
from therapy.notes.models import Addendum
from therapy.reports.models import Report, ReportVersion
from therapy.sessions.models import Participant


def signed_visits(user: User) -> QuerySet[Any]:
    """Those that she may tick. Each has `current`, its revision, and `was_entered`."""
    addenda = Addendum.objects.filter(note__participant=OuterRef("pk"))
    visits = Participant.objects.visible_to(user).filter(note__signature__isnull=False)
    return visits.annotate(
        current=_count(addenda) + Case(When(voided_at=None, then=0), default=1),
        was_entered=Exists(VisitTick.objects.filter(participant=OuterRef("pk"))),
    )


def finalized_reports(user: User) -> QuerySet[Any]:
    """As `signed_visits`."""
    versions = ReportVersion.objects.filter(report=OuterRef("pk"))
    reports = Report.objects.filter(Exists(versions), client__in=Client.objects.visible_to(user))
    return reports.annotate(
        current=_count(versions) + Case(When(withdrawn_at=None, then=0), default=1),
        was_entered=Exists(ReportTick.objects.filter(report=OuterRef("pk"))),
    )


def visits_to_enter(user: User) -> QuerySet[Any]:
    """A voided one waits only if it was entered: she must then withdraw it there."""
    ticked = VisitTick.objects.filter(participant=OuterRef("pk"), revision=OuterRef("current"))
    is_ready = Q(voided_at=None, note__awaits_cosign=False)
    return signed_visits(user).filter(
        ~Exists(ticked), is_ready | Q(was_entered=True), _is_hers(user, "note__signature__user")
    )


def reports_to_enter(user: User) -> QuerySet[Any]:
    """One edition stands for a child's period: the one that was entered, or else the clinical."""
    ticked = ReportTick.objects.filter(report=OuterRef("pk"), revision=OuterRef("current"))
    same = {name: OuterRef(name) for name in ("client", "starts_on", "ends_on")}
    comes_first = Q(edition__lt=OuterRef("edition")) | Q(ticks__isnull=False)
    is_ready = Q(withdrawn_at=None) & ~Exists(Report.objects.in_force().filter(comes_first, **same))
    reports = finalized_reports(user).filter(
        ~Exists(ticked), is_ready | Q(was_entered=True), _is_hers(user, "author")
    )
    return reports.order_by("-was_entered", "-ends_on", "client__search_text", "pk")


def _is_hers(user: User, signer: str) -> Q:
    """Her own, her assistants', and those of anyone who can no longer open the child."""
    still_there = User.objects.filter(
        pk=OuterRef(signer), is_active=True, clients=OuterRef("client")
    )
    return Q(**{signer: user}) | Q(**{f"{signer}__supervisor": user}) | ~Q(Exists(still_there))


def _count(rows: QuerySet[Any]) -> Subquery:
    counted = Func("pk", function="COUNT", output_field=IntegerField())
    return Subquery(rows.order_by().values(count=counted))
