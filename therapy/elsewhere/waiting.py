"""Which signed or missed visits and finalized reports have no tick for their present revision."""

from functools import reduce
from operator import or_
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
from therapy.elsewhere.models import ReportTick
from therapy.notes.models import Addendum
from therapy.reports.models import Report, ReportVersion
from therapy.sessions.models import PRESENT, Attendance, Participant
from therapy.sessions.models.visits import ENTERED_UNUSUALLY, NOT_ENTERED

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
_IS_MISSED = ~Q(attendance__in=PRESENT) & Q(session__is_imported=False)
_AUTHOR = Coalesce("note__signature__user", "session__therapist")


def tickable_visits(user: User) -> QuerySet[Any]:
    visits = with_revisions(Participant.objects.visible_to(user))
    return visits.filter(_IS_SIGNED | _IS_MISSED | Q(entered_as__isnull=False))


def with_revisions(visits: QuerySet[Any]) -> QuerySet[Any]:
    """Each has `current`, its revision, and `was_entered`."""
    addenda = _count(Addendum.objects.filter(note__participant=OuterRef("pk")))
    annotated: QuerySet[Any] = visits.annotate(
        current=Case(
            When(_IS_SIGNED, then=addenda + Case(When(voided_at=None, then=0), default=1)),
            *(When(_STANDS, attendance=why, then=code) for why, code in _MISSED.items()),
            default=_NOT_MISSED,
            output_field=IntegerField(),
        ),
        was_entered=Q(entered_as__isnull=False),
        was_missed=Q(entered_as__gt=_NOT_MISSED),
        is_withdrawn=Case(When(_STANDS, then=False), default=True),
    )
    return annotated


def finalized_reports(user: User) -> QuerySet[Any]:
    """Each has `current`, its revision, and `was_entered`."""
    versions = ReportVersion.objects.filter(report=OuterRef("pk"))
    reports = Report.objects.filter(Exists(versions), client__in=Client.objects.visible_to(user))
    return reports.annotate(
        current=_count(versions) + Case(When(withdrawn_at=None, then=0), default=1),
        was_entered=Exists(ReportTick.objects.filter(report=OuterRef("pk"))),
    )


def changed_visits(user: User) -> QuerySet[Any]:
    """Entered, and wrong over there now. One that no longer counts must be withdrawn there."""
    visible = Participant.objects.visible_to(user).order_by()
    amended = Addendum.objects.values("note__participant")
    same_reason = reduce(or_, (Q(attendance=why, entered_as=code) for why, code in _MISSED.items()))
    unusual = visible.filter(ENTERED_UNUSUALLY).exclude(_STANDS & same_reason)
    may_differ = unusual.values("pk").union(amended.order_by())
    entered = with_revisions(Participant.objects.filter(pk__in=may_differ).alias(author=_AUTHOR))
    # Asked visit by visit, or SQLite would go through every visit of each of her children.
    is_visible = Exists(visible.filter(pk=OuterRef("pk")))
    has_changed = Q(entered_as__lt=F("current")) | Q(entered_as__gt=F("current"))
    return entered.filter(has_changed, is_visible, _is_hers(user))


def new_visits(user: User) -> QuerySet[Any]:
    """Never entered. It joins no table, so that an index can give the earliest few at once."""
    is_final = (_IS_SIGNED & Q(note__awaits_cosign=False)) | _IS_MISSED
    itself = Participant.objects.filter(pk=OuterRef("pk")).alias(author=_AUTHOR)
    is_ready = Exists(itself.filter(_STANDS, is_final, _is_hers(user)))
    return Participant.objects.visible_to(user).filter(NOT_ENTERED, is_ready)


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
