from django.db import models
from django.utils import timezone


class Receipt(models.Model):
    """An entry that has been applied. Taps need none: their own row is the proof."""

    id = models.UUIDField(primary_key=True)
    received_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.pk)
