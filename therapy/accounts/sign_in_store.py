"""Django's database sessions, read with less work: every request reads one."""

from typing import Any

from django.contrib.sessions.backends import db
from django.utils import timezone

from therapy.db import plain

_DATA = "SELECT session_data FROM django_session WHERE session_key = %s AND expire_date > %s"


# Django looks for this name, and signs what it stores with it.
class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        found = plain.row(_DATA, self.session_key, timezone.now())
        return self.decode(next(found)) if found else super().load()
