import uuid
from datetime import datetime, timedelta

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import User

KEPT = timedelta(days=1)


class JobState(models.TextChoices):
    WAITING = "waiting", _("Waiting")
    RUNNING = "running", _("Working")
    DONE = "done", _("Done")
    FAILED = "failed", _("Not finished")
    CANCELLED = "cancelled", _("Canceled")


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> "JobQuerySet":
        return self.filter(state__in=(JobState.WAITING, JobState.RUNNING))

    def of(self, user: User) -> "JobQuerySet":
        """What she asked for in another role may be more than she can now see."""
        return self.filter(user=user, role=user.role, at__gt=timezone.now() - KEPT)


class Job(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    role = models.CharField(max_length=20)
    at = models.DateTimeField(default=timezone.now)
    title = models.CharField(max_length=200)
    back_url = models.TextField()
    # The function's dotted path, its arguments until it starts, and a keyed digest of the two.
    work = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    key = models.CharField(max_length=64)

    state = models.CharField(max_length=20, choices=JobState, default=JobState.WAITING)
    must_stop = models.BooleanField(default=False)
    worker = models.CharField(max_length=64, default="")
    seen_at = models.DateTimeField(default=timezone.now)
    stage = models.CharField(max_length=200, default="")
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)

    # Why it failed, or what the work has to say.
    message = models.TextField(default="")
    # The work may set these.
    next_url = models.TextField(default="")
    result = models.JSONField(default=dict)

    file_name = models.CharField(max_length=200, default="")
    file_size = models.PositiveBigIntegerField(default=0)
    # The ids of the children in the file.
    children = models.JSONField(default=list)

    objects = JobQuerySet.as_manager()

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return self.state in (JobState.WAITING, JobState.RUNNING)

    @property
    def file_url(self) -> str:
        has_file = self.state == JobState.DONE and self.file_name
        return reverse("job-file", args=[self.pk, self.file_name]) if has_file else ""

    @property
    def expires_at(self) -> datetime:
        return self.at + KEPT


class FilePiece(models.Model):
    """Part of a job's file. It is in the database so that any server can send it."""

    id = models.BigAutoField(primary_key=True)
    job = models.ForeignKey(Job, models.CASCADE, related_name="pieces")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Piece {self.pk}"
