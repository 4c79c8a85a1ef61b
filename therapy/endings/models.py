import uuid

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import User
from therapy.clients.models import Client


class Reason(models.TextChoices):
    GOALS_MET = "goals_met", _("Met the goals")
    NOT_NEEDED = "not_needed", _("No longer needs or qualifies for therapy")
    MOVED = "moved", _("Moved away or changed school")
    LEFT_SCHOOL = "left_school", _("Graduated or left school")
    FAMILY = "family", _("The family’s choice")
    OTHER = "other", _("Another reason")


class Discharge(models.Model):
    """Why and when a child was archived. One that was a mistake is deleted."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    client = models.ForeignKey(Client, models.CASCADE, related_name="discharges")
    last_day = models.DateField()
    reason = models.CharField(max_length=20, choices=Reason)
    remark = models.CharField(max_length=300, blank=True)
    # The goals, mandates and slots as they were, for taking it back.
    closed = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    returned_on = models.DateField(null=True)
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-at"]
        constraints = [
            models.UniqueConstraint(
                fields=["client"], condition=models.Q(returned_on=None), name="discharged_once"
            )
        ]

    def __str__(self) -> str:
        return f"Discharge {self.pk}"


class YearStep(models.Model):
    """What a new school year did with one child, so that nobody does it again."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    client = models.ForeignKey(Client, models.CASCADE, related_name="year_steps")
    # The calendar year in which the school year begins.
    year = models.PositiveSmallIntegerField()
    grade_before = models.CharField(max_length=40, blank=True)
    grade_after = models.CharField(max_length=40, blank=True)
    # A leaver's. Taking it back makes the child due for the step again.
    discharge = models.ForeignKey(Discharge, models.CASCADE, null=True, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["client", "year"], name="one_step_a_year")]

    def __str__(self) -> str:
        return f"Year step {self.pk}"
