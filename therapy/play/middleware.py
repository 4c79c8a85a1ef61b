from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import Resolver404, resolve
from django_htmx.http import HttpResponseClientRedirect

from therapy.play import child_mode

Handler = Callable[[HttpRequest], HttpResponse]

# A route that is not named here is shut, so a page added later is shut too.
# The door, "sync", takes only the strip's taps while the lock is on.
OPEN_ROUTES = frozenset({"health", "sync", "play-lock", "play-leave", "play-sign-out"})
# The service worker and its shells hold no record.
OPEN_ROUTES |= {"service-worker", "offline-today", "offline-session"}
OPEN_FOR_ITS_GAME = frozenset({"play-board", "play-actions", "play-again"})


def child_mode_lock(get_response: Handler) -> Handler:
    """In child mode, every other address leads back to the board."""

    def middleware(request: HttpRequest) -> HttpResponse:
        lock = child_mode.current(request)
        if lock is None or _is_open(request.path_info, lock):
            return get_response(request)
        if request.headers.get("Accept") == "application/json":
            return JsonResponse({"error": "child_mode", "url": lock.board_url}, status=423)
        if request.headers.get("HX-Request"):
            return HttpResponseClientRedirect(lock.board_url)
        return redirect(lock.board_url)

    return middleware


def _is_open(path: str, lock: child_mode.Lock) -> bool:
    try:
        match = resolve(path)
    except Resolver404:
        return False
    if match.url_name in OPEN_FOR_ITS_GAME:
        return str(match.kwargs["game_id"]) == lock.game
    return match.url_name in OPEN_ROUTES
