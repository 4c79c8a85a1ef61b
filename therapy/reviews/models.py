import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.goals.models import Goal


class PresentLevels(models.Model):
    """Her wording for one review. Until she saves any, the page shows a fresh draft."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    client = models.ForeignKey(Client, models.CASCADE, related_name="present_levels")
    starts_on = models.DateField()
    ends_on = models.DateField()
    text = models.TextField()
    # Of the draft that she edited, to tell her when the records have changed since.
    draft_digest = models.CharField(max_length=64)
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-ends_on"]
        verbose_name_plural = "present levels"

    def __str__(self) -> str:
        return f"Present levels {self.pk}"


class Assessment(models.Model):
    """A test's scores, as she typed them. Nothing is computed from them."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    client = models.ForeignKey(Client, models.CASCADE, related_name="assessments")
    test = models.CharField(_("test"), max_length=150)
    given_on = models.DateField(_("given on"))
    scores = models.TextField(_("scores"), max_length=2000)
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-given_on", "test"]

    def __str__(self) -> str:
        return self.test


class Continuation(models.Model):
    """Next year's goal, and the one that it was drafted from."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    earlier = models.OneToOneField(Goal, models.CASCADE, related_name="continued_as")
    goal = models.OneToOneField(Goal, models.CASCADE, related_name="continues")
    # Whether accepting the new goal closed the earlier one, which undoing then reopens.
    closed_earlier = models.BooleanField()

    def __str__(self) -> str:
        return f"Continuation {self.pk}"
