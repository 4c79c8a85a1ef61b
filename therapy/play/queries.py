from collections import Counter
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

import games
from therapy.accounts.models import User
from therapy.catalog.models import Activity
from therapy.clients.models import VISIBLE, as_viewer
from therapy.clients.namesakes import short_names
from therapy.db import plain
from therapy.goals.models import Goal, in_use_on
from therapy.goals.queries import in_outline_order
from therapy.measures.scales import Source
from therapy.play.computer import plans
from therapy.play.models import Player, SavedGame, Seat

_SEATS_HER_CHILD = f"""
    SELECT 1 FROM therapy_seat JOIN therapy_participant ON therapy_participant.id = participant_id
    WHERE game_id = %s AND client_id IN ({VISIBLE})
"""


def may_see_game(user: User, game_id: UUID) -> bool:
    return bool(plain.row(_SEATS_HER_CHILD, game_id, *as_viewer(user)))


def last_game(client_id: UUID, activity: Activity) -> SavedGame | None:
    played = SavedGame.objects.filter(activity=activity, seats__participant__client=client_id)
    # By the visit's day first, so that its index spares the child's earlier years.
    return played.order_by("seats__participant__date", "started_at").last()


def engine_of(saved: SavedGame) -> games.AnyGame | None:
    """None if the rules have changed since it was saved."""
    try:
        return games.restore(saved.snapshot)
    except games.BadSnapshot:
        return None


def strip_goals(client_id: UUID) -> list[Goal]:
    """The screen goals that she judges herself. The strip shows only their numbers."""
    return in_outline_order(
        Goal.objects.filter(
            in_use_on(timezone.localdate()),
            client=client_id,
            source=Source.SCREEN,
            measured_by=None,
        )
    )


def board_state(saved: SavedGame, game: games.AnyGame | None = None) -> dict[str, Any] | None:
    """All that a board needs to paint the game and to answer the next touches by itself."""
    if not (game := game or engine_of(saved)):
        return None
    seats = saved.seats.filter(player=Player.COMPUTER) if saved.pace else ()
    computers = [seat.number for seat in seats]
    people = [seat for seat in game.seats if seat not in computers]
    return {
        "view": game.view(people[0]),
        "preview": game.preview(),
        **plans(game, computers, saved.pace, saved.played_ms),
        "played_ms": saved.played_ms,
    }


def board_players(seats: Sequence[Seat]) -> list[dict[str, Any]]:
    """Short names and ids, and nothing else from the record."""
    children = short_names([seat.participant.client for seat in seats if seat.participant])
    names = [
        children[seat.participant.client_id] if seat.participant else _name_of(seat.player)
        for seat in seats
    ]
    seen: Counter[str] = Counter()
    players = []
    for seat, name in zip(seats, names, strict=True):
        seen[name] += 1
        visit = seat.participant
        players.append(
            {
                "name": name if names.count(name) == 1 else f"{name} {seen[name]}",
                "player": seat.player,
                "visit": visit and visit.pk,
                "goals": [goal.pk for goal in strip_goals(visit.client_id)] if visit else [],
            }
        )
    return players


def _name_of(player: str) -> str:
    return _("Raccoon") if player == Player.COMPUTER else str(Player(player).label)
