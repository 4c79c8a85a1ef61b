from typing import Any

from django.db import transaction

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.play.access.models import options_of

__all__ = ["set_access"]


@transaction.atomic
def set_access(*, user: User, client: Client, **changes: Any) -> None:
    """Applies from the child's next deal."""
    options = options_of(client)
    changed = sorted(name for name, value in changes.items() if getattr(options, name) != value)
    for name in changed:
        setattr(options, name, changes[name])
    options.full_clean()
    options.save()
    audit.record(user, "client.access", client.pk, fields=changed)
