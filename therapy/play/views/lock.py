from django.contrib import auth
from django.core.exceptions import ValidationError
from django.http import JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.play import child_mode
from therapy.play.views.bodies import field_of
from therapy.sessions.models import Participant


@require_safe
def status(request: SignedInRequest) -> JsonResponse:
    """How a page finds out whether its device's flag is still true."""
    lock = child_mode.current(request)
    return JsonResponse({"board": lock and lock.board_url})


@require_POST
def leave(request: SignedInRequest) -> JsonResponse:
    if not (lock := child_mode.current(request)):
        return JsonResponse({"url": reverse("today")})
    pin = field_of(request, "pin")
    try:
        child_mode.try_pin(request, lock, pin if isinstance(pin, str) else "")
    except ValidationError as error:
        refusal = {"error": "wrong_pin", "message": error.messages[0], **(error.params or {})}
        return JsonResponse(refusal, status=422)
    child_mode.leave(request, lock, by="pin", touch=field_of(request, "touch"))
    visit = Participant.objects.visible_to(request.user).filter(pk__in=lock.visits).first()
    return JsonResponse({"url": visit.session.get_absolute_url() if visit else reverse("today")})


@require_POST
def sign_out(request: SignedInRequest) -> JsonResponse:
    """For a forgotten PIN: her password stands in for it."""
    if lock := child_mode.current(request):
        child_mode.leave(request, lock, by="sign_out")
    audit.record(request.user, "user.sign_out")
    auth.logout(request)
    return JsonResponse({"url": reverse("login")})
