"""Starts, plays and ends games on the screen. Nothing here knows any one game."""

import secrets
import uuid
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

import games
from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.catalog.guides import level_played
from therapy.catalog.models import Activity
from therapy.db import bulk, plain
from therapy.goals.models import Goal
from therapy.play import referee, wording
from therapy.play.computer import USUAL_PACE, pace_words
from therapy.play.measures import observing
from therapy.play.measures.findings import keep_findings
from therapy.play.models import LoggedAction, Player, SavedGame, Seat, options_of
from therapy.play.queries import engine_of
from therapy.sessions.models import Participant, Session
from therapy.sessions.screen_results import record_game, screen_target
from therapy.sessions.targets import Target

_GAME = f"SELECT {plain.columns(SavedGame)} FROM therapy_savedgame WHERE id = %s"
_IS_LOGGED = "SELECT 1 FROM therapy_loggedaction WHERE id = %s"


@transaction.atomic
def start_game(
    *,
    user: User,
    activity: Activity,
    players: Sequence[Participant | Player],
    settings: Mapping[str, Any],
    at: datetime,
    pace: str = "",
    seed: int | None = None,
    follows: SavedGame | None = None,
) -> SavedGame:
    """`players` are in seat order. A game that one of the children left unfinished ends first."""
    visits = [each for each in players if isinstance(each, Participant)]
    session = _running_session(visits)
    seed = secrets.randbits(48) if seed is None else seed
    settings = {**settings, **_unasked_settings(activity, players)}
    pace = (pace or USUAL_PACE) if Player.COMPUTER in players else ""
    if pace and pace not in games.PACES:
        raise ValidationError(_("The computer has no pace called “%(pace)s”.") % {"pace": pace})
    try:
        game = games.new_game(activity.game, {**settings, "players": len(players)}, seed=seed)
    except games.BadSettings as error:
        raise ValidationError(str(error)) from error
    for left_open in session.games.filter(ended_at=None, seats__participant__in=visits).distinct():
        end_game(user=user, game_id=left_open.pk, at=at)
    saved = SavedGame(
        session=session,
        activity=activity,
        started_by=user,
        follows=follows,
        engine=game.name,
        rules_version=game.rules_version,
        seed=seed,
        settings=game.settings.to_json(),
        settings_text=wording.settings_text(activity, game.settings.to_json()),
        pace=pace,
        level=level_played(activity, game.settings.to_json(), pace),
        started_at=at,
    )
    if pace:
        saved.settings_text += f", {pace_words(pace)}"
    _save(saved, game)
    Seat.objects.bulk_create(
        Seat(
            game=saved,
            number=number,
            player=Player.CHILD,
            participant=each,
            access=options_of(each.client).to_json(),
        )
        if isinstance(each, Participant)
        else Seat(game=saved, number=number, player=each)
        for number, each in enumerate(players)
    )
    for visit in visits:
        audit.record(user, "game.start", visit.client_id, game=saved.pk, participant=visit.pk)
    return saved


@transaction.atomic
def play_again(*, user: User, game_id: UUID, at: datetime) -> SavedGame:
    """A new deal with the same settings and seats. Asking twice gives the same one."""
    last = SavedGame.objects.get(pk=game_id)
    if not last.ended_at:
        raise ValidationError(_("This game is not over yet."))
    return SavedGame.objects.filter(follows=last).first() or start_game(
        user=user,
        activity=last.activity,
        players=[seat.participant or Player(seat.player) for seat in last.seats.all()],
        settings=last.settings,
        at=at,
        pace=last.pace,
        follows=last,
    )


@transaction.atomic
def apply_actions(
    *, user: User, game_id: UUID, actions: Sequence[Any], at: datetime
) -> tuple[SavedGame, games.AnyGame | None, list[dict[str, str]]]:
    """Returns the game and its engine, and an answer for each action. Bad ones change nothing.

    An action is a `games.Action` as JSON, with an `id` and the `version` that its player saw.
    Its own `at` is in ms of play since the deal; this `at` is when the batch arrived.
    """
    if not (saved := plain.first(SavedGame, _GAME, game_id)):
        raise SavedGame.DoesNotExist
    game = None if saved.ended_at else engine_of(saved)
    ids = filter(None, map(referee.id_of, actions))
    logged = {each for each in ids if plain.row(_IS_LOGGED, each)}
    ruling = referee.judge(game, actions, logged)
    if game and ruling.applied:
        traced = {referee.id_of(sent): sent for sent in reversed(actions)}
        log = bulk.Insert(LoggedAction)
        for action_id, (version, action) in ruling.applied.items():
            taken = LoggedAction(
                id=action_id,
                game=saved,
                version=version,
                action=action.to_json(),
                received_at=at,
                touches=observing.checked(traced[action_id].get("touch")),
            )
            log.add(taken)
        log.run()
        saved.played_ms = max(saved.played_ms, *(each.at for _v, each in ruling.applied.values()))
        _save(saved, game)
    if not saved.ended_at and (game is None or game.over):
        _finish(user, saved, game, at)
    return saved, game, ruling.answers


@transaction.atomic
def end_game(
    *, user: User, game_id: UUID, at: datetime, played_ms: int = 0, touch: Any = None
) -> None:
    """Stops a game where it is, and keeps its results. One that has ended is left alone."""
    saved = SavedGame.objects.get(pk=game_id)
    end = games.Action("end", 0, max(saved.played_ms, played_ms)).to_json()
    sent = {
        "id": str(uuid.uuid4()),
        "version": saved.snapshot.get("version"),
        "touch": touch,
        **end,
    }
    apply_actions(user=user, game_id=game_id, actions=[sent], at=at)


def finish_open_games(*, user: User, session: Session, at: datetime) -> None:
    """Ends the session's unfinished games, and keeps their results."""
    for saved in session.games.filter(ended_at=None):
        end_game(user=user, game_id=saved.pk, at=at)


def target_for(*, game_id: UUID, participant: Participant, goal: Goal | None) -> Target:
    """Where a tap about this game belongs. ValidationError if the child had no seat in it."""
    seat = Seat.objects.filter(game=game_id, participant=participant).first()
    if not seat:
        raise ValidationError(_("This child did not play that game."))
    return _target(seat.game, seat, goal)


def _running_session(visits: Sequence[Participant]) -> Session:
    if len({visit.session_id for visit in visits}) != 1:
        raise ValidationError(_("A game needs one or more children, all from one session."))
    if len(set(visits)) != len(visits):
        raise ValidationError(_("A child can take only one seat."))
    if not all(map(_takes_results, visits)):
        raise ValidationError(_("Only a child who is attending the session can play."))
    session = Session.objects.get(pk=visits[0].session_id)
    if not session.is_running:
        raise ValidationError(_("This session has ended."))
    return session


def _takes_results(visit: Participant) -> bool:
    return visit.is_present and not visit.locked_at


def _save(saved: SavedGame, game: games.AnyGame) -> None:
    saved.snapshot = game.snapshot()
    saved.measures = [game.measures(seat).to_json() for seat in game.seats]
    if saved._state.adding:
        saved.save()
    else:
        bulk.update(saved, "snapshot", "measures", "played_ms")


def _finish(user: User, saved: SavedGame, game: games.AnyGame | None, at: datetime) -> None:
    # A game that was dealt and left before anyone touched Ready was never played.
    played = saved.played_ms or saved.log.exclude(action__kind="end").exists()
    saved.ended_at = max(at, saved.started_at)
    saved.save(update_fields=["ended_at"])
    for seat in saved.seats.select_related("participant"):
        if not (visit := seat.participant):
            continue
        audit.record(user, "game.end", visit.client_id, game=saved.pk, participant=visit.pk)
        if _takes_results(visit):
            seat.method_used = wording.method_used(seat)
            seat.save(update_fields=["method_used"])
            measures = saved.measures[seat.number]
            record_game(
                user=user,
                participant=visit,
                target=_target(saved, seat),
                at=saved.ended_at,
                successes=measures["successes"],
                trials=measures["trials"],
                seconds=(saved.played_ms + 500) // 1000,
                measures=keep_findings(saved, seat, game) if played else [],
            )


def _target(saved: SavedGame, seat: Seat, goal: Goal | None = None) -> Target:
    settings, settings_text = wording.conditions_of(saved, seat)
    return screen_target(
        game_id=saved.pk,
        activity=saved.activity,
        settings=settings,
        settings_text=settings_text,
        goal=goal,
    )


def _unasked_settings(
    activity: Activity, players: Sequence[Participant | Player]
) -> dict[str, bool]:
    """The settings that depend on who is seated. One marked "default" is left to the engine."""
    facts = {"several_people": sum(each != Player.COMPUTER for each in players) > 1}
    rules = activity.screen.get("unasked", {})
    return {key: facts[rule] for key, rule in rules.items() if rule != "default"}
