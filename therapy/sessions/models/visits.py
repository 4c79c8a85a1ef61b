"""A session, and each child's visit in it."""

import uuid
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import Clinic, User
from therapy.clients.models import Client, VisibleIds


class Service(models.TextChoices):
    INDIVIDUAL = "individual", _("Individual")
    GROUP = "group", _("Group")
    CONSULTATION = "consultation", _("Consultation")
    EVALUATION = "evaluation", _("Evaluation")


# Consultation and evaluation are services too, but are never counted as therapy.
THERAPY = (Service.INDIVIDUAL, Service.GROUP)


def kind_of(service: str) -> str:
    """Individual and group therapy are one kind."""
    return THERAPY[0] if service in THERAPY else service


class Attendance(models.TextChoices):
    DELIVERED = "delivered", _("Delivered")
    MAKE_UP = "make_up", _("Make-up")
    STUDENT_ABSENT = "student_absent", _("Student absent")
    STUDENT_UNAVAILABLE = "student_unavailable", _("Student unavailable")
    PROVIDER_ABSENT = "provider_absent", _("Provider absent")
    PROVIDER_UNAVAILABLE = "provider_unavailable", _("Provider unavailable")
    SCHOOL_CLOSED = "school_closed", _("School closed")
    REFUSED = "refused", _("Refused")
    CANCELLED = "cancelled", _("Canceled")


PRESENT = (Attendance.DELIVERED, Attendance.MAKE_UP)
# Individual and group therapy make each other up. Any other service makes up only itself.
MAKES_UP_ITS_KIND = Q(session__service=F("makes_up__session__service")) | Q(
    session__service__in=THERAPY, makes_up__session__service__in=THERAPY
)
# Begun here and not yet signed: few, however long the history, so an index of them stays small.
_OPEN = Q(started_at__isnull=False, locked_at=None, voided_at=None)
# For `elsewhere`, and as few. The first holds every signed or missed visit that has no tick. The
# second holds those that can differ from their tick without an addendum.
NOT_ENTERED = Q(entered_as=None) & (Q(locked_at__isnull=False) | Q(minutes=None))
ENTERED_UNUSUALLY = Q(entered_as__gt=0) | Q(entered_as__isnull=False, voided_at__isnull=False)


class Appointment(NamedTuple):
    """When a child is planned to be seen, on the clinic's clock, and for what."""

    day: date
    time: time
    service: str

    @property
    def start(self) -> datetime:
        return datetime.combine(self.day, self.time)

    @property
    def lookup(self) -> Q:
        """For a query of visits."""
        return Q(planned_on=self.day, planned_time=self.time, planned_service=self.service)


class Session(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    therapist = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="sessions", db_index=False
    )
    place = models.CharField(max_length=100, blank=True)
    service = models.CharField(max_length=20, choices=Service, default=Service.INDIVIDUAL)
    # The clinic's date at the start. Stored, so a change of time zone moves no history.
    date = models.DateField()
    # Both are empty for a session that never took place, or was imported.
    started_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)
    is_practice = models.BooleanField(default=False)
    # From a spreadsheet: it has no therapist and no times, and only an import changes it.
    is_imported = models.BooleanField(default=False, editable=False)
    # Imported, and said to be another session than the one that was logged that day.
    is_additional = models.BooleanField(default=False, editable=False)
    entered_at = models.DateTimeField(default=timezone.now, editable=False)
    # The zone of its date and times. Empty means the clinic's.
    time_zone = models.CharField(max_length=64, blank=True, default="", editable=False)
    # The offset of each device's clock in this session. See sync/clocks.py.
    clocks = models.JSONField(default=dict, blank=True, editable=False)
    # How far the server's clock has jumped since the start, in milliseconds.
    clock_shift = models.BigIntegerField(default=0, editable=False)

    class Meta:
        indexes = [models.Index(fields=["therapist", "date"], name="sessions_by_day")]
        constraints = [
            models.CheckConstraint(
                condition=Q(ended_at=None)
                | Q(started_at__isnull=False, ended_at__gte=F("started_at")),
                name="session_ends_after_start",
            ),
            models.CheckConstraint(
                condition=Q(is_imported=False, therapist__isnull=False)
                | Q(is_imported=True, therapist=None, started_at=None),
                name="session_has_a_therapist_unless_imported",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.date} {self.service}"

    def get_absolute_url(self) -> str:
        return reverse("session-imported" if self.is_imported else "session", args=[self.pk])

    @property
    def service_name(self) -> str:
        return str(Service(self.service).label)

    @property
    def seen_by(self) -> str:
        return self.therapist.signature if self.therapist else ""

    @property
    def is_running(self) -> bool:
        return self.started_at is not None and self.ended_at is None

    def now(self) -> datetime:
        """The present, on the clock that this session began with."""
        return timezone.now() - timedelta(milliseconds=self.clock_shift)

    def zone(self, clinic: Clinic) -> ZoneInfo:
        return ZoneInfo(self.time_zone or clinic.time_zone)


class Pause(models.Model):
    """Time in a session that counts toward nobody's minutes."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    session = models.ForeignKey(Session, models.PROTECT, related_name="pauses")
    started_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["started_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["session"], condition=Q(ended_at=None), name="one_open_pause"
            ),
            models.CheckConstraint(
                condition=Q(ended_at=None) | Q(ended_at__gte=F("started_at")),
                name="pause_ends_after_start",
            ),
        ]

    def __str__(self) -> str:
        return f"Pause {self.pk}"


class ParticipantQuerySet(models.QuerySet["Participant"]):
    def visible_to(self, user: User | uuid.UUID) -> "ParticipantQuerySet":
        return self.filter(client__in=VisibleIds(user))

    def counted(self) -> "ParticipantQuerySet":
        """Practice, voided and replaced visits count nowhere."""
        return self.filter(session__is_practice=False, voided_at=None, replaced_by=None)

    def credited(self) -> "ParticipantQuerySet":
        """Those that count toward minutes and attendance.

        An imported session is her sheet's record of a visit of its kind that was logged that day,
        unless it `is_additional`. `without_repeats` is the same rule, for loaded visits.
        """
        kind = Q(session__service=models.OuterRef("session__service"))
        logged = Participant.objects.counted().present().filter(session__is_imported=False)
        that_day = logged.filter(client=models.OuterRef("client"), date=models.OuterRef("date"))
        is_therapy = Q(session__service__in=THERAPY)
        return self.counted().filter(
            Q(session__is_imported=False)
            | Q(session__is_additional=True)
            | ~Q(attendance__in=PRESENT)
            | (is_therapy & ~models.Exists(that_day.filter(is_therapy)))
            | (~is_therapy & ~models.Exists(that_day.filter(kind)))
        )

    def present(self) -> "ParticipantQuerySet":
        return self.filter(attendance__in=PRESENT)

    def still_open(self) -> "ParticipantQuerySet":
        return self.filter(_OPEN)

    def running(self) -> "ParticipantQuerySet":
        return self.filter(_OPEN, session__ended_at=None)

    def awaiting_make_up(self) -> "ParticipantQuerySet":
        """A make-up that was missed is not owed itself: the absence that it was for still is."""
        made_up = Participant.objects.making_up(models.OuterRef("pk"))
        missed = self.counted().exclude(attendance__in=PRESENT)
        return missed.filter(~models.Exists(made_up), makes_up=None)

    def making_up(self, absence: Any) -> "ParticipantQuerySet":
        held = self.filter(makes_up=absence, attendance=Attendance.MAKE_UP, voided_at=None)
        return held.filter(Q(is_extra_make_up=False) | MAKES_UP_ITS_KIND)

    def clashing_with(self, service: str) -> "ParticipantQuerySet":
        """A consultation is time with an adult, so it can go on while the child is in therapy."""
        consultation = Q(session__service=Service.CONSULTATION)
        return self.filter(consultation if service == Service.CONSULTATION else ~consultation)

    def in_order(self) -> "ParticipantQuerySet":
        started = F("session__started_at").asc(nulls_first=True)
        return self.order_by("date", started, "session__entered_at", "seat")


class Participant(models.Model):
    """One child's part in a session: a visit. A child seen alone is a group of one."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    session = models.ForeignKey(Session, models.PROTECT, related_name="participants")
    client = models.ForeignKey(Client, models.PROTECT, related_name="visits", db_index=False)
    # Always the session's, so that an index finds a child's few weeks among ten years.
    date = models.DateField(editable=False)
    seat = models.PositiveSmallIntegerField(default=0)
    attendance = models.CharField(max_length=30, choices=Attendance, default=Attendance.DELIVERED)
    started_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)
    makes_up = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="make_ups", db_index=False
    )
    # Only in older records: a second make-up for one absence, or one of another kind of service.
    is_extra_make_up = models.BooleanField(default=False, editable=False)
    # Its appointment: see `sessions.appointments`. Empty for a visit that was not planned.
    planned_on = models.DateField(null=True, editable=False)
    planned_time = models.TimeField(null=True, editable=False)
    planned_service = models.CharField(max_length=20, choices=Service, blank=True, editable=False)
    # For an absence: the visit that stands in its place, as the child turned up after all.
    replaced_by = models.ForeignKey(
        "self", models.SET_NULL, null=True, editable=False, related_name="replaced", db_index=False
    )
    # Known once the child's part has ended.
    minutes = models.PositiveSmallIntegerField(null=True, blank=True)
    tap_count = models.PositiveIntegerField(default=0, editable=False)
    # Set when its note is signed. After that, nothing about this visit may change.
    locked_at = models.DateTimeField(null=True, editable=False)
    voided_at = models.DateTimeField(null=True, editable=False)
    voided_by = models.ForeignKey(
        User, models.PROTECT, null=True, editable=False, related_name="+", db_index=False
    )
    # The revision of its latest tick, which `elsewhere` keeps here. It is no part of the record.
    entered_as = models.PositiveIntegerField(null=True, editable=False)

    objects = ParticipantQuerySet.as_manager()

    class Meta:
        ordering = ["seat"]
        indexes = [
            models.Index(fields=["client", "date"], name="visits_by_day"),
            models.Index(fields=["client", "date"], condition=NOT_ENTERED, name="not_entered"),
            models.Index(fields=["client"], condition=ENTERED_UNUSUALLY, name="entered_unusually"),
            models.Index(fields=["client", "date"], condition=_OPEN, name="open_visits"),
            models.Index(
                fields=["client", "date"], condition=Q(minutes=None), name="untimed_visits"
            ),
            # Without their nulls, or SQLite would answer "is null" by reading nearly every visit.
            models.Index(fields=["makes_up"], condition=Q(makes_up__isnull=False), name="make_ups"),
            models.Index(
                fields=["replaced_by"],
                condition=Q(replaced_by__isnull=False),
                name="replaced_absences",
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["session", "client"], name="child_once_in_a_session"),
            models.CheckConstraint(
                condition=Q(ended_at=None)
                | Q(started_at__isnull=False, ended_at__gte=F("started_at")),
                name="visit_ends_after_start",
            ),
            models.CheckConstraint(
                condition=Q(attendance__in=Attendance.values), name="attendance_known"
            ),
            models.CheckConstraint(
                condition=Q(attendance__in=PRESENT) | Q(minutes=None),
                name="missed_visit_has_no_minutes",
            ),
            models.CheckConstraint(
                condition=Q(attendance=Attendance.MAKE_UP, makes_up__isnull=False)
                | Q(attendance=Attendance.DELIVERED, makes_up=None)
                | ~Q(attendance__in=PRESENT),
                name="make_up_names_the_missed_visit",
            ),
            models.UniqueConstraint(
                fields=["makes_up"],
                condition=Q(attendance=Attendance.MAKE_UP, voided_at=None, is_extra_make_up=False),
                name="absence_made_up_once",
            ),
            models.UniqueConstraint(
                fields=["client", "planned_on", "planned_time", "planned_service"],
                condition=Q(planned_on__isnull=False, voided_at=None, replaced_by=None),
                name="one_visit_for_an_appointment",
            ),
            models.CheckConstraint(
                condition=Q(planned_on=None, planned_time=None, planned_service="")
                | Q(planned_on__isnull=False, planned_time__isnull=False) & ~Q(planned_service=""),
                name="appointment_is_whole",
            ),
            models.CheckConstraint(
                condition=Q(replaced_by=None) | ~Q(attendance__in=PRESENT),
                name="only_an_absence_is_replaced",
            ),
        ]

    def __str__(self) -> str:
        return f"Visit {self.pk}"

    def save(self, *args: Any, **options: Any) -> None:
        if self._state.adding:
            self.date = self.session.date
        super().save(*args, **options)

    @property
    def is_present(self) -> bool:
        return self.attendance in PRESENT

    @property
    def appointment(self) -> Appointment | None:
        if self.planned_on is None or self.planned_time is None:
            return None
        return Appointment(self.planned_on, self.planned_time, self.planned_service)

    @appointment.setter
    def appointment(self, value: Appointment | None) -> None:
        self.planned_on, self.planned_time, self.planned_service = value or (None, None, "")

    def shares_time_with(self, other: "Participant") -> bool:
        return all(
            one.started_at and (two.ended_at is None or one.started_at < two.ended_at)
            for one, two in ((self, other), (other, self))
        )
