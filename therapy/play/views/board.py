"""The child's board, its moves, and the way out of child mode."""

import json
from typing import Any
from uuid import UUID

from django.contrib import auth
from django.core.exceptions import RequestDataTooBig, ValidationError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from therapy.accounts import demo
from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.measures.scales import Cue
from therapy.play import child_mode, queries, services
from therapy.play.access import TableAccess, set_sound
from therapy.play.guide import guide_for
from therapy.play.models import SavedGame
from therapy.sessions.models import Participant
from therapy.sessions.tap_values import MOST_SECONDS

_COMPACT = {"separators": (",", ":"), "check_circular": False}
_MOST_ACTIONS = 100
# A board stops within seconds of losing the network, so it holds far fewer.
_MOST_UNSENT = 500


def _field_of(request: HttpRequest, name: str) -> Any:
    """None if the body is unreadable, or has no such field."""
    try:
        return json.loads(request.body)[name]
    except (KeyError, RecursionError, RequestDataTooBig, TypeError, ValueError):
        return None


@require_safe
def board(request: SignedInRequest, game_id: UUID) -> HttpResponse:
    if not child_mode.current(request):
        return redirect(_game_or_404(request, game_id).session)
    page = {"demo_pin": demo.PIN if request.clinic.is_demo else ""}
    is_hers = queries.may_see_game(request.user, game_id)
    saved = SavedGame.objects.filter(pk=game_id).first() if is_hers else None
    if not (saved and (state := queries.board_state(saved))):
        # A 404 would leave her locked in with no keypad.
        return render(request, "play/gone.html", page)
    seats = list(saved.seats.select_related("participant__client"))
    players = queries.board_players(seats)
    seated = (seat.participant.client_id for seat in seats if seat.participant)
    audit.record_list(request.user, "game.board", seated, game=saved.pk)
    game = {
        "id": saved.pk,
        "state": state,
        "players": players,
        "actions_url": reverse("play-actions", args=[saved.pk]),
        "sound_url": reverse("play-sound", args=[saved.pk]),
        "again_url": reverse("play-again", args=[saved.pk]),
    }
    context = {"game": game, "activity": saved.activity, "cues": Cue.choices, **page}
    access = TableAccess([seat.access for seat in seats])
    context |= {"access": access.to_json(), "body_classes": access.body_classes}
    context["guide"] = guide_for(saved, seats)
    context["key_legend"] = access.key_legend([player["name"] for player in players])
    return render(request, f"play/boards/{saved.engine}.html", context)


@require_POST
def actions(request: SignedInRequest, game_id: UUID) -> JsonResponse:
    if not child_mode.current(request):
        return _unlocked(_game_or_404(request, game_id))
    if not queries.may_see_game(request.user, game_id):
        raise Http404
    batch = _field_of(request, "actions")
    if not isinstance(batch, list) or len(batch) > _MOST_ACTIONS:
        message = f"Send an object whose `actions` is a list of at most {_MOST_ACTIONS}."
        return JsonResponse({"error": "malformed", "message": message}, status=400)
    saved, game, answers = services.apply_actions(
        user=request.user, game_id=game_id, actions=batch, at=timezone.now()
    )
    return JsonResponse(
        {"answers": answers, "state": queries.board_state(saved, game)}, json_dumps_params=_COMPACT
    )


@require_POST
def again(request: SignedInRequest, game_id: UUID) -> JsonResponse:
    last = _game_or_404(request, game_id)
    if not (lock := child_mode.current(request)):
        return _unlocked(last)
    try:
        saved = services.play_again(user=request.user, game_id=last.pk, at=timezone.now())
    except ValidationError as error:
        return JsonResponse({"error": "refused", "message": error.messages[0]}, status=409)
    child_mode.move_to(request, lock, saved)
    return JsonResponse({"url": saved.get_absolute_url()})


@require_POST
def sound(request: SignedInRequest, game_id: UUID) -> JsonResponse:
    saved = _game_or_404(request, game_id)
    if not child_mode.current(request):
        return _unlocked(saved)
    if not isinstance(on := _field_of(request, "on"), bool):
        message = "Send an object whose `on` is true or false."
        return JsonResponse({"error": "malformed", "message": message}, status=400)
    set_sound(user=request.user, saved=saved, on=on)
    return JsonResponse({"on": on})


def _game_or_404(request: SignedInRequest, game_id: UUID) -> SavedGame:
    if not queries.may_see_game(request.user, game_id):
        raise Http404
    return get_object_or_404(SavedGame.objects.defer("snapshot", "measures"), pk=game_id)


def _unlocked(saved: SavedGame) -> JsonResponse:
    return JsonResponse({"error": "unlocked", "url": saved.session.get_absolute_url()}, status=409)


@require_safe
def status(request: SignedInRequest) -> JsonResponse:
    """Lets a page check the child-mode flag that its device has stored (see device-lock.js)."""
    lock = child_mode.current(request)
    return JsonResponse({"board": lock and lock.board_url})


@require_POST
def leave(request: SignedInRequest) -> JsonResponse:
    if not (lock := child_mode.current(request)):
        return JsonResponse({"url": reverse("today")})
    pin = _field_of(request, "pin")
    try:
        child_mode.try_pin(request, lock, pin if isinstance(pin, str) else "")
    except ValidationError as error:
        refusal = {"error": "wrong_pin", "message": error.messages[0], **(error.params or {})}
        return JsonResponse(refusal, status=422)
    child_mode.leave(request, lock, _parting(request, lock), by="pin")
    visit = Participant.objects.visible_to(request.user).filter(pk__in=lock.visits).first()
    return JsonResponse({"url": visit.session.get_absolute_url() if visit else reverse("today")})


@require_POST
def sign_out(request: SignedInRequest) -> JsonResponse:
    """For a forgotten PIN: her password stands in for it."""
    if lock := child_mode.current(request):
        child_mode.leave(request, lock, _parting(request, lock), by="sign_out")
    audit.record(request.user, "user.sign_out")
    auth.logout(request)
    return JsonResponse({"url": reverse("login")})


def _parting(request: HttpRequest, lock: child_mode.ChildModeLock) -> child_mode.Parting:
    """Whatever is malformed, or of another game, is passed over: she must be able to leave."""
    moves, played_ms = [], 0
    match _field_of(request, "unsent"):
        case {"game": lock.game, "actions": list(sent)}:
            moves = sent[:_MOST_UNSENT]
    match _field_of(request, "clock"):
        case {"game": lock.game, "ms": int(ms)} if ms <= MOST_SECONDS * 1000:
            played_ms = int(ms)
    return child_mode.Parting(moves, played_ms, _field_of(request, "touch"))
