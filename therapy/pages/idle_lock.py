"""What a locked or ended sign-in is shown, and the two routes that the cover's script calls."""

import re

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from therapy.accounts import sign_ins
from therapy.accounts.access import SignedInRequest
from therapy.accounts.forms import UnlockForm
from therapy.accounts.pins import looks_like_a_pin
from therapy.audit import services as audit
from therapy.pages import credentials

_NEVER_SENT_BACK = re.compile(r"csrfmiddlewaretoken|.*pass(word|phrase).*|again|pin")


def locked_page(request: HttpRequest, status: int) -> HttpResponse:
    """A form that arrived too late waits in the page, and is sent again once she is back in."""
    held = [
        (name, value)
        for name, values in request.POST.lists()
        for value in values
        if not _NEVER_SENT_BACK.fullmatch(name)
    ]
    return render(request, "accounts/locked.html", {"held": held}, status=status)


@require_http_methods(["GET", "HEAD", "POST"])
def in_use(request: SignedInRequest) -> JsonResponse:
    """A POST says that she is touching a page. The middleware answers for a locked sign-in."""
    if request.method == "POST":
        sign_ins.note_use(request)
    return JsonResponse({"user": request.user.pk})


@login_not_required
@require_POST
def unlock(request: SignedInRequest) -> JsonResponse:
    form = UnlockForm(request.POST)
    try:
        if not form.is_valid():
            raise ValidationError(_("Type your PIN or password."), "wrong")
        username, secret = form.cleaned_data["username"], form.cleaned_data["password"]
        if request.user.is_authenticated and username in ("", request.user.username):
            _lift_lock(request, secret)
        else:
            _sign_in_again(request, username, secret, form.cleaned_data["code"])
    except ValidationError as error:
        refusal = {"error": error.code or "wrong", "message": error.messages[0]}
        return JsonResponse(refusal, status=422)
    return JsonResponse({"user": request.user.pk})


def _lift_lock(request: SignedInRequest, secret: str) -> None:
    is_pin = looks_like_a_pin(secret)
    (credentials.confirm_pin if is_pin else credentials.confirm_password)(request, secret)
    audit.record(request.user, "user.resume", by="pin" if is_pin else "password")
    sign_ins.note_use(request)


def _sign_in_again(request: HttpRequest, username: str, password: str, code: str) -> None:
    if looks_like_a_pin(password):
        raise ValidationError(_("You are signed out, so a PIN is not enough."), "signed_out")
    user = credentials.check_password(request, username, password)
    if not user.authenticator_key:
        return credentials.sign_in(request, user)
    if not code:
        raise ValidationError(_("Now type the code from your authenticator app."), "code_needed")
    credentials.check_code(request, user, code)
    return credentials.sign_in(request, user, code=code)
