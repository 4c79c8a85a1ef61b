"""What stands between a request and its view: the sign-in, the idle lock, and first steps."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from therapy.accounts import sign_ins
from therapy.accounts.access import SignedInRequest
from therapy.pages import credentials
from therapy.pages.errors import is_from_a_script
from therapy.pages.idle_lock import locked_page
from therapy.play import child_mode
from therapy.sessions.models import Session

# None of these shows a record, and none counts as use: a tablet sends them by itself.
ALWAYS_OPEN = frozenset({"sync", "logout", "play-lock", "play-leave", "play-sign-out"})
OPEN_WHILE_ITS_SESSION_RUNS = frozenset({"session", "session-state", "play-setup", "play-access"})


class SignInRequired(LoginRequiredMiddleware):
    """A redirect is of no use to a script, and would drop what a person typed."""

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if _wants_no_page(request):
            response: HttpResponse = JsonResponse({"error": "signed_out"}, status=401)
        elif _is_a_typed_form(request) and _route(request) != "logout":
            response = locked_page(request, 401)
        else:
            response = super().handle_no_permission(request, view_func)
        if sign_ins.COOKIE in request.COOKIES:
            sign_ins.cover_pages(response)
        return response


class IdleLock(MiddlewareMixin):
    def process_view(
        self, request: SignedInRequest, view: Any, arguments: Any, ids: dict[str, Any]
    ) -> HttpResponse | None:
        if not _is_gated(request, view):
            return None
        if sign_ins.seconds_until_locked(request):
            if _is_a_persons_doing(request):
                sign_ins.note_use(request)
            return None
        if _route(request) in OPEN_WHILE_ITS_SESSION_RUNS and _is_in_session(request, ids):
            return None
        if _wants_no_page(request):
            response: HttpResponse = JsonResponse({"error": "idle"}, status=423)
        else:
            response = locked_page(request, 423)
        sign_ins.cover_pages(response)
        return response

    def process_response(self, request: Any, response: HttpResponse) -> HttpResponse:
        sign_ins.remember_use(request, response)
        return response


class FirstSteps(MiddlewareMixin):
    """Her own password, and an authenticator app if the clinic requires one, come first."""

    def process_view(
        self, request: SignedInRequest, view: Any, arguments: Any, ids: Any
    ) -> HttpResponse | None:
        # The door too: through it she could sign a note.
        if not _is_gated(request, view, ALWAYS_OPEN - {"sync"}):
            return None
        if request.user.must_change_password:
            step = "choose-password"
        elif credentials.owes_authenticator(request):
            step = "authenticator-set-up"
        else:
            return None
        if _route(request) in (step, "in-use"):
            return None
        if _wants_no_page(request):
            return JsonResponse({"error": "first_steps"}, status=403)
        return redirect(step)


def _is_gated(request: HttpRequest, view: Any, spared: frozenset[str] = ALWAYS_OPEN) -> bool:
    """Child mode has a stricter lock of its own."""
    is_open = not getattr(view, "login_required", True) or _route(request) in spared
    return not (is_open or child_mode.current(request))


def _is_in_session(request: SignedInRequest, ids: dict[str, Any]) -> bool:
    """Whether the route's session is hers, and is running or has only just ended."""
    lately = timezone.now() - timedelta(minutes=request.clinic.idle_minutes)
    hers = Session.objects.filter(therapist=request.user, started_at__isnull=False)
    named = (
        Q(pk=ids["session_id"]) if "session_id" in ids else Q(participants=ids["participant_id"])
    )
    return hers.filter(named, Q(ended_at=None) | Q(ended_at__gt=lately)).exists()


def _route(request: HttpRequest) -> str | None:
    return request.resolver_match.url_name if request.resolver_match else None


def _wants_no_page(request: HttpRequest) -> bool:
    return request.headers.get("Accept") == "application/json" or "HX-Request" in request.headers


def _is_a_typed_form(request: HttpRequest) -> bool:
    return request.method == "POST" and "text/html" in request.headers.get("Accept", "")


def _is_a_persons_doing(request: HttpRequest) -> bool:
    """What a page fetches in the background must not keep the lock from falling."""
    is_opening = request.headers.get("Sec-Fetch-Mode", "navigate") == "navigate"
    return is_opening and not is_from_a_script(request)
