"""A sign-in: its user, how long it lasts, and when the idle lock covers it.

The time of the last use is in a signed cookie, so keeping it costs no query and no write. The
cookie expires when the screen locks, which tells a page's script to cover the page. A second cookie
names the session that is on screen ("in front"), which is exempt from the lock for a while.
"""

from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django import template
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends.db import SessionStore
from django.core import signing
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils import timezone

from therapy.accounts.access import SignedInRequest
from therapy.accounts.models import Clinic, User
from therapy.db import plain

COOKIE = settings.IDLE_COOKIE_NAME
# Pages write it too: they know when another tab is shown, and open sessions with no network.
IN_FRONT_COOKIE = "deftdeck_in_front"
_LIFETIME = timedelta(hours=12)
_LIFETIME_WITH_A_GAME = timedelta(hours=14)
_BEGAN = "signed_in_at"
_USED = "_deftdeck_used"
_OPENED = "_deftdeck_opened"
_CLINIC = "_deftdeck_clinic"
_USER_AND_CLINIC = f"""
    SELECT {plain.columns(User)}, {plain.columns(Clinic)}
    FROM therapy_user LEFT JOIN therapy_clinic ON 1 = 1 WHERE therapy_user.id = %s AND is_active
"""
register = template.Library()


class ClinicBackend(ModelBackend):
    """Every request needs the user and the clinic's one row, so one query reads both.

    Each sign-in stores this class's path: moving or renaming it signs everybody out.
    """

    def get_user(self, user_id: Any) -> User | None:
        if not (found := plain.row(_USER_AND_CLINIC, user_id)):
            return None
        user = plain.take(User, found)
        setattr(user, _CLINIC, plain.take(Clinic, found))
        return user


def clinic_of(user: object) -> Clinic:
    """The clinic that was read with a request's user. For a visitor it is read now."""
    clinic: Clinic | None = getattr(user, _CLINIC, None)
    return clinic if clinic and clinic.pk else Clinic.load()


def forget_if_ended(request: HttpRequest) -> None:
    """Django keeps the data of a sign-in whose user is disabled, or whose backend is gone.

    Its messages can name children, and her next sign-in would inherit its key and its child mode.
    """
    if auth.SESSION_KEY in request.session and not request.user.is_authenticated:
        request.session.flush()


def begin(request: HttpRequest, user: User) -> None:
    SessionStore.clear_expired()  # their unread messages can name children
    auth.login(request, user)
    now = timezone.now()
    request.session[_BEGAN] = int(now.timestamp())
    # A date, because a length would start again whenever the session is saved.
    request.session.set_expiry(now + _LIFETIME)
    note_use(request)


def outlast_a_game(request: HttpRequest) -> None:
    """Extends a sign-in that is nearly over, so that it does not end during a game."""
    began = request.session.get(_BEGAN)
    if began and request.session.get_expiry_age() < 2 * 60 * 60:
        request.session.set_expiry(datetime.fromtimestamp(began, UTC) + _LIFETIME_WITH_A_GAME)


def note_use(request: HttpRequest) -> None:
    setattr(request, _USED, True)


def seconds_until_locked(request: SignedInRequest) -> int:
    unused_for = int(timezone.now().timestamp()) - _last_use(request)
    return max(0, request.clinic.idle_minutes * 60 - unused_for)


def remember_use(request: SignedInRequest, response: HttpResponseBase) -> None:
    if not (hasattr(request, _USED) and request.user.is_authenticated):
        return
    response.set_cookie(
        COOKIE,
        _signer(request).sign(f"{request.user.pk}.{_last_use(request)}"),
        max_age=min(seconds_until_locked(request), request.session.get_expiry_age()),
        secure=settings.SESSION_COOKIE_SECURE,
        samesite="Lax",
    )


@register.simple_tag
def idle_cookie() -> str:
    return COOKIE


def in_front(request: HttpRequest) -> UUID | None:
    try:
        return UUID(request.COOKIES.get(IN_FRONT_COOKIE, ""))
    except ValueError:
        return None


def note_in_front(request: HttpRequest, session_id: UUID | None) -> None:
    """She has opened that session's screen, or with None any other page."""
    setattr(request, _OPENED, session_id)


def remember_in_front(request: HttpRequest, response: HttpResponseBase) -> None:
    opened = getattr(request, _OPENED, in_front(request))
    if opened == in_front(request):
        return
    if opened:
        secure = settings.SESSION_COOKIE_SECURE
        response.set_cookie(IN_FRONT_COOKIE, str(opened), secure=secure, samesite="Lax")
    else:
        response.delete_cookie(IN_FRONT_COOKIE, samesite="Lax")


def cover_pages(response: HttpResponseBase) -> None:
    """Without the cookie, every open page of this browser asks whether it is locked."""
    response.delete_cookie(COOKIE, samesite="Lax")


def _last_use(request: HttpRequest) -> int:
    now = int(timezone.now().timestamp())
    if hasattr(request, _USED):
        return now
    try:
        used = int(_signer(request).unsign(request.COOKIES.get(COOKIE, "")).rpartition(".")[2])
    except signing.BadSignature:
        used = 0
    began: int = request.session.setdefault(_BEGAN, now)
    return max(used, began)


def _signer(request: HttpRequest) -> signing.Signer:
    return signing.Signer(salt=f"deftdeck.active.{request.session.session_key}")
