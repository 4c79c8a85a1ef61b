import hashlib
import json
from datetime import UTC

from django.db import models

from therapy.accounts.models import User
from therapy.audit.append_only import AppendOnly


class AuditEvent(AppendOnly):
    """One link of the hash chain. It holds ids and field names, never a name or a note."""

    sequence = models.PositiveBigIntegerField(primary_key=True)
    at = models.DateTimeField()
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=50)
    # No foreign key: the trail must outlive an erased child.
    client_id = models.UUIDField(null=True, db_index=True)
    detail = models.JSONField(default=dict)
    previous_digest = models.CharField(max_length=64)
    digest = models.CharField(max_length=64)

    class Meta:
        ordering = ["sequence"]

    def __str__(self) -> str:
        return f"{self.sequence} {self.action}"

    def compute_digest(self) -> str:
        content = [
            self.sequence,
            self.at.astimezone(UTC).isoformat(timespec="microseconds"),
            self.user_id,
            self.action,
            self.client_id,
            self.detail,
            self.previous_digest,
        ]
        return digest_of(content)


def digest_of(content: object) -> str:
    canonical = json.dumps(content, sort_keys=True, separators=(",", ":"), default=str)
    return hashlib.sha256(canonical.encode()).hexdigest()
