from datetime import datetime
from uuid import UUID

from therapy.accounts.models import User
from therapy.goals.models import Goal
from therapy.sessions.models import Participant, Session
from therapy.sessions.targets import Target


def finish_open_games(*, user: User, session: Session, at: datetime) -> None:
    """Ends the session's unfinished games, and keeps their results."""


def target_for(*, game_id: UUID, participant: Participant, goal: Goal | None) -> Target:
    """Where a tap about this game belongs. ValidationError if the child had no seat in it."""
    raise NotImplementedError
