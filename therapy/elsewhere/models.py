import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import User
from therapy.reports.models import Report
from therapy.sessions.models import Participant


class Tick(models.Model):
    """Says that one revision of a record was entered. A later revision has no tick, so it waits."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    revision = models.PositiveIntegerField()
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    # The same for all that she ticked at once, which are undone together.
    at = models.DateTimeField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"Tick {self.pk}"


class VisitTick(Tick):
    """Its revision counts the note's addenda, and its voiding, or says why it was missed."""

    participant = models.ForeignKey(
        Participant, models.PROTECT, related_name="ticks", db_index=False
    )

    class Meta:
        indexes = [models.Index(fields=["user", "at"], name="visit_ticks_by_time")]
        constraints = [
            models.UniqueConstraint(fields=["participant", "revision"], name="visit_ticked_once")
        ]


class ReportTick(Tick):
    """Its revision counts the report's versions, and its withdrawal."""

    report = models.ForeignKey(Report, models.PROTECT, related_name="ticks", db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["report", "revision"], name="report_ticked_once")
        ]


class DateStyle(models.TextChoices):
    MONTH_FIRST = "month_first", "03/31/2026"
    DAY_FIRST = "day_first", "31/03/2026"
    ISO = "iso", "2026-03-31"


class TimeStyle(models.TextChoices):
    TWELVE = "twelve", "1:30 PM"
    TWENTY_FOUR = "twenty_four", "13:30"


class DistrictFormat(models.Model):
    """How one user's district wants things. An unsaved one gives the defaults."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.OneToOneField(User, models.CASCADE, related_name="district_format")
    # Each {"key", "heading"}, in her order. An empty heading is the usual one.
    columns = models.JSONField(default=list, blank=True)
    dates = models.CharField(
        _("dates"), max_length=20, choices=DateStyle, default=DateStyle.MONTH_FIRST
    )
    times = models.CharField(_("times"), max_length=20, choices=TimeStyle, default=TimeStyle.TWELVE)
    # The district's words for any of `Judgement`'s values.
    judgements = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return f"District format {self.pk}"

    @classmethod
    def of(cls, user: User) -> "DistrictFormat":
        return cls.objects.filter(user=user).first() or cls(user=user)
