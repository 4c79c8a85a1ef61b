import json
from uuid import UUID

from django.db import connection, transaction
from django.utils import timezone

from therapy.accounts.models import User
from therapy.audit.models import AuditEvent

_CHAIN_LOCK = 0x0DEF7DEC


def record(
    user: User | None, action: str, client_id: UUID | None = None, **detail: object
) -> AuditEvent:
    """Appends to the trail. `user` is None for the command line and for failed sign-ins.

    `action` reads "thing.verb". Keep names and free text out of `detail`: it is never erased.
    """
    with transaction.atomic(savepoint=False):
        if connection.vendor == "postgresql":
            # SQLite's write lock already lines writers up.
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_CHAIN_LOCK])
        last = AuditEvent.objects.values_list("sequence", "digest").last()
        sequence, previous_digest = last or (0, "")
        event = AuditEvent(
            sequence=sequence + 1,
            at=timezone.now(),
            user=user,
            action=action,
            client_id=client_id,
            detail=json.loads(json.dumps(detail, default=str)),
            previous_digest=previous_digest,
        )
        event.digest = event.compute_digest()
        event.save()
    return event
