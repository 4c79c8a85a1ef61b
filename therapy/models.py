"""Gathers the features' models, so that Django finds them."""

from therapy.accounts import models as accounts
from therapy.audit import models as audit
from therapy.backup import models as backup
from therapy.catalog import models as catalog
from therapy.clients import models as clients
from therapy.elsewhere import models as elsewhere
from therapy.endings import models as endings
from therapy.goals import models as goals
from therapy.imports import models as imports
from therapy.jobs import models as jobs
from therapy.notes import models as notes
from therapy.play import models as play
from therapy.reports import models as reports
from therapy.reviews import models as reviews
from therapy.saving import models as saving
from therapy.schedule import models as schedule
from therapy.sessions import models as sessions
from therapy.sync import models as sync
from therapy.workload import models as workload

__all__ = [
    "accounts",
    "audit",
    "backup",
    "catalog",
    "clients",
    "elsewhere",
    "endings",
    "goals",
    "imports",
    "jobs",
    "notes",
    "play",
    "reports",
    "reviews",
    "saving",
    "schedule",
    "sessions",
    "sync",
    "workload",
]
