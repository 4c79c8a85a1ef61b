import uuid

from django.db import models

from therapy.accounts.models import User
from therapy.sessions.models import Participant

LONGEST_NOTE = 50_000


class Note(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    participant = models.OneToOneField(Participant, models.PROTECT, related_name="note")
    text = models.TextField(blank=True)
    # The id of the save that wrote `text`. A save made from another revision is a conflict.
    revision = models.UUIDField()
    # Text from another tab or device that a conflicting save replaced, kept until she settles it.
    displaced = models.JSONField(default=list)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    saved_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Note {self.pk}"
