"""Which signed or missed visits and finalized reports have no tick for their present revision."""

from typing import Any

from django.db.models import (
    Case,
    Exists,
    F,
    Func,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    When,
)
from django.db.models.functions import Coalesce

from therapy.accounts.models import User
from therapy.clients.models import Client, Cover
from therapy.elsewhere.models import ReportTick, VisitTick
from therapy.notes.models import Addendum
from therapy.reports.models import Report, ReportVersion
from therapy.sessions.models import PRESENT, Attendance, Participant

# A missed visit has no note, so its revision stands for its reason. Ticks store these.
_MISSED = {
    Attendance.STUDENT_ABSENT: 1001,
    Attendance.STUDENT_UNAVAILABLE: 1002,
    Attendance.PROVIDER_ABSENT: 1003,
    Attendance.PROVIDER_UNAVAILABLE: 1004,
    Attendance.SCHOOL_CLOSED: 1005,
    Attendance.REFUSED: 1006,
    Attendance.CANCELLED: 1007,
}
# It was removed, or the child came after all.
_NOT_MISSED = 1000
_STANDS = Q(voided_at=None, replaced_by=None, session__is_practice=False)
_IS_SIGNED = Q(note__signature__isnull=False)


def tickable_visits(user: User) -> QuerySet[Any]:
    """Each has `current`, its revision, and `entered_as`, that of its latest tick."""
    addenda = Addendum.objects.filter(note__participant=OuterRef("pk"))
    ticks = VisitTick.objects.filter(participant=OuterRef("pk"))
    is_missed = ~Q(attendance__in=PRESENT) & Q(session__is_imported=False)
    visits = Participant.objects.visible_to(user).annotate(
        current=Case(
            When(_IS_SIGNED & Q(voided_at=None), then=_count(addenda)),
            When(_IS_SIGNED, then=_count(addenda) + 1),
            *(When(_STANDS, attendance=why, then=code) for why, code in _MISSED.items()),
            default=_NOT_MISSED,
            output_field=IntegerField(),
        ),
        was_entered=Exists(ticks),
        entered_as=Subquery(ticks.order_by("-at").values("revision")[:1]),
    )
    return visits.filter(_IS_SIGNED | is_missed | Q(was_entered=True)).annotate(
        was_missed=Q(entered_as__gt=_NOT_MISSED),
        is_withdrawn=Case(When(_STANDS, then=False), default=True),
    )


def finalized_reports(user: User) -> QuerySet[Any]:
    """Each has `current`, its revision, and `was_entered`."""
    versions = ReportVersion.objects.filter(report=OuterRef("pk"))
    reports = Report.objects.filter(Exists(versions), client__in=Client.objects.visible_to(user))
    return reports.annotate(
        current=_count(versions) + Case(When(withdrawn_at=None, then=0), default=1),
        was_entered=Exists(ReportTick.objects.filter(report=OuterRef("pk"))),
    )


def visits_to_enter(user: User) -> QuerySet[Any]:
    """One that no longer counts waits only if it was entered: she must then withdraw it there."""
    is_final = (_IS_SIGNED & Q(note__awaits_cosign=False)) | Q(current__gt=_NOT_MISSED)
    is_new = Q(_STANDS, is_final, was_entered=False)
    has_changed = Q(entered_as__lt=F("current")) | Q(entered_as__gt=F("current"))
    visits: QuerySet[Any] = tickable_visits(user).annotate(
        author=Coalesce("note__signature__user", "session__therapist")
    )
    return visits.exclude(_is_settled()).filter(is_new | has_changed, _is_hers(user))


def _is_settled() -> Q:
    """Most old visits, known without reading their sessions or notes. None of these can wait."""
    ticks = VisitTick.objects.filter(participant=OuterRef("pk"))
    amended = Q(pk__in=Addendum.objects.values("note__participant"))
    entered_as_signed = Q(Exists(ticks.filter(revision=0)), ~amended, voided_at=None)
    never_signed = Q(~Exists(ticks), locked_at=None, attendance__in=PRESENT)
    return entered_as_signed | never_signed


def reports_to_enter(user: User) -> QuerySet[Any]:
    """One edition stands for a child's period: the one that was entered, or else the clinical."""
    ticked = ReportTick.objects.filter(report=OuterRef("pk"), revision=OuterRef("current"))
    same = {name: OuterRef(name) for name in ("client", "starts_on", "ends_on")}
    comes_first = Q(edition__lt=OuterRef("edition")) | Q(ticks__isnull=False)
    is_ready = Q(withdrawn_at=None) & ~Exists(Report.objects.in_force().filter(comes_first, **same))
    reports = finalized_reports(user).filter(
        ~Exists(ticked), is_ready | Q(was_entered=True), _is_hers(user)
    )
    return reports.order_by("-was_entered", "-ends_on", "client__search_text", "pk")


def _is_hers(user: User) -> Q:
    """By its `author`: her own, her assistants', and anyone's who can no longer open the child."""
    author = User.objects.filter(pk=OuterRef("author"))
    covers = Cover.objects.current().filter(
        user=OuterRef("author"), user__is_active=True, client=OuterRef("client")
    )
    on_the_team = author.filter(is_active=True, clients=OuterRef("client"))
    has_left = Q(~Exists(on_the_team), ~Exists(covers))
    return Q(author=user.pk) | Q(Exists(author.filter(supervisor=user))) | has_left


def _count(rows: QuerySet[Any]) -> Subquery:
    counted = Func("pk", function="COUNT", output_field=IntegerField())
    return Subquery(rows.order_by().values(count=counted))
