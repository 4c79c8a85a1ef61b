import uuid
from datetime import date, timedelta

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.clients.names import fold
from therapy.sessions.models import Service

_ENDS_AFTER_START = Q(ends_on=None) | Q(ends_on__gte=F("starts_on"))


class Repeat(models.IntegerChoices):
    """The value is the number of weeks from one session to the next."""

    WEEKLY = 1, _("Every week")
    EVERY_OTHER = 2, _("Every other week")
    EVERY_FOURTH = 4, _("Every four weeks")
    ONCE = 0, _("Just once")


class Slot(models.Model):
    """A planned session and its repeats. A change from some date on makes a new slot."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    therapist = models.ForeignKey(User, models.PROTECT, related_name="slots")
    clients = models.ManyToManyField(Client, related_name="slots")
    # Shared by a slot and those that took over from it.
    series = models.UUIDField(default=uuid.uuid4, editable=False)
    # Whose it is again when her colleague's cover ends.
    covers_for = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    # The first session's date, which also gives the weekday.
    starts_on = models.DateField()
    ends_on = models.DateField(null=True, blank=True)
    repeat = models.PositiveSmallIntegerField(choices=Repeat, default=Repeat.WEEKLY)
    # What the clinic's clock shows, not a moment, so that clock changes move nothing.
    time = models.TimeField()
    minutes = models.PositiveSmallIntegerField()
    place = models.CharField(max_length=100, blank=True)
    service = models.CharField(max_length=20, choices=Service)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=_ENDS_AFTER_START, name="slot_ends_after_start")
        ]

    def __str__(self) -> str:
        return f"Slot {self.pk}"

    def dates(self, start: date, end: date) -> list[date]:
        """The days in the period on which it is planned, before any one-off change."""
        if self.repeat == Repeat.ONCE:
            return [self.starts_on] if start <= self.starts_on <= end else []
        step = 7 * self.repeat
        first = max((start - self.starts_on).days, 0)
        last = (min(end, self.ends_on or end) - self.starts_on).days
        offsets = range(first + -first % step, last + 1, step)
        return [self.starts_on + timedelta(days) for days in offsets]

    def next_day(self, since: date) -> date | None:
        """The first on which it is planned, from that day on."""
        day = max(since, self.starts_on)
        return next(iter(self.dates(day, day + timedelta(weeks=self.repeat))), None)

    def falls_on(self, day: date) -> bool:
        return bool(self.dates(day, day))


class SlotChange(models.Model):
    """One occurrence of a slot, moved or canceled. Deleting the row undoes it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    slot = models.ForeignKey(Slot, models.CASCADE, related_name="changes")
    planned_on = models.DateField()
    is_canceled = models.BooleanField(default=False)
    date = models.DateField()
    time = models.TimeField()
    minutes = models.PositiveSmallIntegerField()
    place = models.CharField(max_length=100, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["slot", "planned_on"], name="one_change_a_time")
        ]

    def __str__(self) -> str:
        return f"Change {self.pk}"


class DayKind(models.TextChoices):
    HOLIDAY = "holiday", _("Holiday: nothing is owed")
    CLOSED = "closed", _("Closure: minutes stay owed")
    FIRST_DAY = "first_day", _("First day of school")
    LAST_DAY = "last_day", _("Last day of school")


class Closure(models.Model):
    """An entry in the school calendar.

    A closure is on its therapist's schedule alone. The other kinds change what a child is owed, so
    they hold for every user, whoever entered them.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    kind = models.CharField(max_length=10, choices=DayKind, default=DayKind.CLOSED)
    therapist = models.ForeignKey(User, models.PROTECT, related_name="closures")
    starts_on = models.DateField()
    ends_on = models.DateField()
    # Blank for every school.
    school = models.CharField(max_length=150, blank=True)
    reason = models.CharField(max_length=100, blank=True)

    class Meta:
        ordering = ["starts_on", "school"]
        constraints = [
            models.CheckConstraint(
                condition=Q(ends_on__gte=F("starts_on")), name="closure_ends_after_start"
            )
        ]

    def __str__(self) -> str:
        return f"Closure {self.pk}"

    @property
    def is_owed(self) -> bool:
        return self.kind == DayKind.CLOSED

    def includes(self, day: date) -> bool:
        return self.starts_on <= day <= self.ends_on

    def applies_to(self, client: Client) -> bool:
        return not self.school or fold(self.school) == fold(client.school_on(self.starts_on))


class Per(models.TextChoices):
    WEEK = "week", _("week")
    TWO_WEEKS = "two_weeks", _("two weeks")
    MONTH = "month", _("month")
    QUARTER = "quarter", _("quarter")
    TERM = "term", _("term")
    YEAR = "year", _("year")


class Mandate(models.Model):
    """Minutes of one service owed each period, as in an IEP. A term is the mandate's own dates."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    client = models.ForeignKey(Client, models.PROTECT, related_name="mandates")
    service = models.CharField(max_length=20, choices=Service, default=Service.INDIVIDUAL)
    minutes = models.PositiveIntegerField()
    # How many equal sessions those minutes are, if the plan says.
    sessions = models.PositiveSmallIntegerField(null=True, blank=True)
    per = models.CharField(max_length=10, choices=Per, default=Per.WEEK)
    starts_on = models.DateField()
    ends_on = models.DateField(null=True, blank=True)
    # Kept apart from `ends_on`, so that ending a term early owes only a share of its minutes.
    stopped_on = models.DateField(null=True, blank=True)

    class Meta:
        ordering = ["starts_on", "service"]
        constraints = [
            models.CheckConstraint(condition=_ENDS_AFTER_START, name="mandate_ends_after_start"),
            models.CheckConstraint(
                condition=~Q(per=Per.TERM, ends_on=None), name="term_has_an_end"
            ),
        ]

    def __str__(self) -> str:
        text = _("%(service)s, %(minutes)s min a %(period)s")
        if self.per == Per.TWO_WEEKS:
            text = _("%(service)s, %(minutes)s min every %(period)s")
        return text % {
            "service": self.get_service_display(),
            "minutes": self.amount,
            "period": self.get_per_display(),
        }

    @property
    def session_minutes(self) -> int | None:
        return self.minutes // self.sessions if self.sessions else None

    @property
    def amount(self) -> str:
        """The minutes as the plan writes them."""
        return f"{self.sessions} × {self.session_minutes}" if self.sessions else str(self.minutes)

    @property
    def last_day(self) -> date | None:
        return min(filter(None, (self.ends_on, self.stopped_on)), default=None)

    def within(self, start: date, end: date) -> tuple[date, date] | None:
        """The part of the period in which it is in force."""
        start, end = max(start, self.starts_on), min(end, self.last_day or end)
        return (start, end) if start <= end else None
