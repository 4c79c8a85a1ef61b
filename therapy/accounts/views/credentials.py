"""Every check of a password, a code or a PIN: counted against the lockout, and audited.

Each raises ValidationError with words for the user. Call none of them in a transaction.
"""

import math

from django.contrib import auth
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.accounts import lockout, sign_ins, two_factor
from therapy.accounts.access import SignedInRequest
from therapy.accounts.models import Clinic, User
from therapy.audit import services as audit

_OWES_AUTHENTICATOR = "owes_authenticator"


def check_password(request: HttpRequest, username: str, password: str) -> User:
    """A name that is unknown or disabled gets the same answers, and takes as long."""
    named = User.objects.filter(username__iexact=username).first()
    outcome = lockout.attempt(
        lockout.PASSWORD,
        named.username if named else username,
        lambda: auth.authenticate(username=username, password=password) is not None,
    )
    if named and outcome.is_right:
        named.refresh_from_db()  # the check may have upgraded the hash
        if named.password_has_expired:
            _record(request, None, "user.sign_in_failed", outcome, tried=named.pk)
            message = _("This temporary password has expired. Ask an admin to reset it.")
            raise ValidationError(message, "expired")
        return named
    # Only a known user's id is kept: people type passwords into the name field.
    _record(request, None, "user.sign_in_failed", outcome, tried=named and named.pk)
    raise _refusal(outcome, _("That user name and password do not match."))


def check_code(request: HttpRequest, user: User, code: str) -> None:
    outcome = lockout.attempt(lockout.CODE, user.username, lambda: two_factor.take_code(user, code))
    if not outcome.is_right:
        _record(request, None, "user.sign_in_failed", outcome, tried=user.pk, by="code")
        raise _refusal(outcome, _("That code is wrong, or was already used."), "wrong_code")


def sign_in(request: HttpRequest, user: User, *, code: str = "") -> None:
    """For a user whose password, and code if she has an authenticator, have been checked."""
    by = "password"
    if code:
        by = "recovery_code" if two_factor.is_recovery_code(code) else "code"
    audit.record(user, "user.sign_in", by=by, address=request.META.get("REMOTE_ADDR"))
    sign_ins.begin(request, user)
    # Decided at sign-in, so that turning two-factor on interrupts nobody's work.
    request.session[_OWES_AUTHENTICATOR] = Clinic.load().requires_authenticator


def owes_authenticator(request: SignedInRequest) -> bool:
    is_required = request.clinic.requires_authenticator and request.session.get(_OWES_AUTHENTICATOR)
    return bool(is_required) and not request.user.authenticator_key


def confirm_password(request: SignedInRequest, password: str) -> None:
    user = request.user
    outcome = lockout.attempt(
        lockout.CONFIRMATION, user.username, lambda: user.check_password(password)
    )
    if not outcome.is_right:
        _record(request, user, "user.wrong_password", outcome)
        raise _refusal(outcome, _("That is not your password."))


def confirm_pin(request: SignedInRequest, pin: str) -> None:
    outcome = lockout.try_pin(request.user, pin)
    if outcome.is_right:
        return
    _record(request, request.user, "user.wrong_pin", outcome)
    if not request.user.pin_hash or outcome.seconds_to_wait:
        raise ValidationError(_("A PIN cannot be used just now. Type your password."))
    raise ValidationError(_("That is not your PIN."))


def _record(
    request: HttpRequest, user: User | None, action: str, outcome: lockout.Attempt, **detail: object
) -> None:
    address = request.META.get("REMOTE_ADDR")
    audit.record(user, action, None, address=address, locked_out=not outcome.was_checked, **detail)


def _refusal(outcome: lockout.Attempt, wrong: str, code: str = "wrong") -> ValidationError:
    if not outcome.seconds_to_wait:
        return ValidationError(wrong, code)
    minutes = math.ceil(outcome.seconds_to_wait / 60)
    message = ngettext(
        "Too many wrong tries. Wait %(minutes)s minute, or ask an admin to unlock you.",
        "Too many wrong tries. Wait %(minutes)s minutes, or ask an admin to unlock you.",
        minutes,
    )
    return ValidationError(message % {"minutes": minutes}, "locked_out")
