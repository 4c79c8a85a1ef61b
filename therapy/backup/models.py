"""Facts about one installation. Every server shares them, and no backup holds them."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

from therapy.accounts.models import Clinic

ABSENT = "it is not plugged in, or cannot be reached"


class BackupStatus(models.Model):
    # No constraint: commands work before the clinic has been set up.
    clinic = models.OneToOneField(
        Clinic,
        models.DO_NOTHING,
        primary_key=True,
        db_constraint=False,
        related_name="backup_status",
    )
    succeeded_at = models.DateTimeField(null=True)
    # The machine and file; blank for a download.
    place = models.TextField(blank=True, default="")
    size = models.PositiveBigIntegerField(default=0)
    is_encrypted = models.BooleanField(default=False)
    daily_started_at = models.DateTimeField(null=True)
    daily_succeeded_at = models.DateTimeField(null=True)
    daily_failure = models.TextField(blank=True, default="")
    # It encrypts what leaves this computer, which is why it is in a table that no backup holds.
    recovery_key = models.TextField(blank=True, default="")
    is_sheet_kept = models.BooleanField(default=False)
    # Our folder on another drive, and those chosen before it, whose copies must still expire.
    second_place = models.TextField(blank=True, default="")
    former_places = models.JSONField(default=list)
    second_copied_at = models.DateTimeField(null=True)
    second_failure = models.TextField(blank=True, default="")

    def __str__(self) -> str:
        return f"Backed up at {self.succeeded_at}"

    @classmethod
    def load(cls) -> "BackupStatus":
        return cls.objects.first() or cls()

    @property
    def is_overdue(self) -> bool:
        return not self.succeeded_at or timezone.now() - self.succeeded_at > timedelta(days=2)

    @property
    def daily_is_unfinished(self) -> bool:
        started, succeeded = self.daily_started_at, self.daily_succeeded_at
        return started is not None and (succeeded is None or succeeded < started)


class SharedKey(models.Model):
    """The secret key of servers that share PostgreSQL, when the environment gives none."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    key = models.TextField()

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_shared_key")]

    def __str__(self) -> str:
        return "The shared secret key"
