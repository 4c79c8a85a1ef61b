import uuid

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import User
from therapy.clients.models import Client

MOST_MINUTES = 720


class TimeKind(models.TextChoices):
    MEETING = "meeting", _("Meeting")
    EVALUATION = "evaluation", _("Evaluation")
    PAPERWORK = "paperwork", _("Paperwork")
    TRAVEL = "travel", _("Travel")
    OTHER = "other", _("Other")


class OtherTimeQuerySet(models.QuerySet["OtherTime"]):
    def visible_to(self, user: User) -> "OtherTimeQuerySet":
        """Her own, unless it is about a child who has left her caseload."""
        about = Q(client=None) | Q(client__in=Client.objects.visible_to(user))
        return self.filter(about, user=user)


class OtherTime(models.Model):
    """Work outside a session. It is no service to a child, so it meets no mandate."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="other_time", db_index=False)
    client = models.ForeignKey(
        Client, models.PROTECT, null=True, blank=True, related_name="other_time"
    )
    kind = models.CharField(max_length=20, choices=TimeKind)
    date = models.DateField()
    minutes = models.PositiveSmallIntegerField()
    remark = models.CharField(max_length=200, blank=True)
    entered_at = models.DateTimeField(default=timezone.now, editable=False)

    objects = OtherTimeQuerySet.as_manager()

    class Meta:
        ordering = ["date", "entered_at"]
        indexes = [models.Index(fields=["user", "date"], name="other_time_by_day")]
        constraints = [
            models.CheckConstraint(
                condition=Q(minutes__range=(1, MOST_MINUTES)), name="other_time_has_minutes"
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}, {self.minutes} min, {date_format(self.date)}"

    def get_absolute_url(self) -> str:
        return reverse("time-edit", args=[self.pk])
