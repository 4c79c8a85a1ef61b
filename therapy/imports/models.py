"""The record of each import, and the files that are on their way to being one."""

import uuid

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import User
from therapy.clients.models import Client


class ImportKind(models.TextChoices):
    ROSTER = "roster", _("Roster")
    RESULTS = "results", _("Past results")
    GOALS = "goals", _("Goals")


class Import(models.Model):
    """One import that stored something. It holds no name, not even the file's."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    kind = models.CharField(max_length=20, choices=ImportKind)
    # None for the command line.
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # Whom a roster put on its children's care teams.
    therapist = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    # Until its last child is stored, a digest of the rows, by which the same file is known again.
    unfinished = models.CharField(max_length=64, default="")
    counts = models.JSONField(default=dict)
    # Her answers to its questions, which later imports use until this one is undone.
    answers = models.JSONField(default=dict)
    # The format version of its children's `changes`.
    version = models.PositiveSmallIntegerField(default=1)
    undone_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-at"]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("import-undo", args=[self.pk])


class ImportedChild(models.Model):
    """What one turn of an import did to one child, until that is undone or the child is erased."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="children")
    client = models.ForeignKey(Client, models.CASCADE, related_name="+")
    changes = models.JSONField(default=dict)
    # The turn's last entry in the audit trail, and how much it wrote for this child.
    entry = models.PositiveBigIntegerField(default=0)
    weight = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.source_id} {self.client_id}"


class Upload(models.Model):
    """A file's rows between the steps of an import, encrypted with a key that only the page has."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    # Empty once it has been imported.
    content = models.BinaryField(default=b"")

    def __str__(self) -> str:
        return str(self.pk)
