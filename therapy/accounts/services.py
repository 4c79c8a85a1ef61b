"""Creates users, and changes an account for its user, an admin or the command line."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from therapy.accounts import lockout, two_factor
from therapy.accounts.lockout import looks_like_a_pin
from therapy.accounts.models import Role, User
from therapy.accounts.setup_code import ALPHABET

LONGEST_PASSWORD = 256
TEMPORARY_PASSWORD_LIFE = timedelta(days=7)


def create_user(
    *,
    username: str,
    password: str,
    role: str,
    full_name: str = "",
    credentials: str = "",
    license_number: str = "",
    npi: str = "",
    supervisor: User | None = None,
    must_change_password: bool = False,
) -> User:
    user = User(
        username=User.normalize_username(username),
        role=role,
        full_name=full_name,
        credentials=credentials,
        license_number=license_number,
        npi=npi,
        supervisor=supervisor,
        must_change_password=must_change_password,
        password_expires_at=_expiry(must_change_password),
    )
    _validate_storable(username, full_name, credentials, license_number)
    user.full_clean(exclude=["password"])
    _validate_supervision(user)
    validate_new_password(password)
    user.set_password(password)
    user.save()
    return user


def _validate_supervision(user: User) -> None:
    supervisor = user.supervisor
    if supervisor and user.can_plan:
        raise ValidationError({"supervisor": _("Only an assistant has a supervisor.")})
    if supervisor and (supervisor == user or not (supervisor.can_plan and supervisor.is_active)):
        message = _("A supervisor is another therapist or admin, who is not disabled.")
        raise ValidationError({"supervisor": message})


def validate_new_password(password: str) -> None:
    if len(password) > LONGEST_PASSWORD:
        message = _("A password has at most %(most)s characters.")
        raise ValidationError(message % {"most": LONGEST_PASSWORD})
    _validate_storable(password)
    validate_password(password)


def set_password(*, user: User, password: str, is_temporary: bool = False) -> None:
    """This ends her open sign-ins too."""
    validate_new_password(password)
    user.set_password(password)
    user.must_change_password, user.password_expires_at = is_temporary, _expiry(is_temporary)
    user.save(update_fields=["password", "must_change_password", "password_expires_at"])


def _expiry(is_temporary: bool) -> datetime | None:
    return timezone.now() + TEMPORARY_PASSWORD_LIFE if is_temporary else None


def end_sign_ins(*, user: User) -> None:
    User.objects.filter(pk=user.pk).update(sign_in_epoch=F("sign_in_epoch") + 1)
    user.refresh_from_db(fields=["sign_in_epoch"])


def validate_pin(pin: str) -> None:
    if not looks_like_a_pin(pin):
        raise ValidationError(_("A PIN is 4 to 8 digits."))


def set_pin(*, user: User, pin: str) -> None:
    validate_pin(pin)
    user.pin_hash = make_password(pin)
    user.save(update_fields=["pin_hash"])
    lockout.clear(user.username, [lockout.PIN])


def _validate_storable(*texts: str) -> None:
    if any(each == "\x00" or "\ud800" <= each <= "\udfff" for each in "".join(texts)):
        raise ValidationError(_("That holds an invisible or broken character."))


@transaction.atomic
def edit(*, member: User, mistaken: Collection[str] = (), **fields: Any) -> list[str]:
    """Returns the names of the fields that changed.

    A number that is replaced is kept for earlier visits. `mistaken` names those that never held.
    """
    admins = _active_admins()
    member = User.objects.get(pk=member.pk)
    fields["earlier_numbers"] = _earlier_numbers(member, fields, mistaken)
    changed = sorted(name for name, value in fields.items() if getattr(member, name) != value)
    for name in changed:
        setattr(member, name, fields[name])
    member.full_clean(exclude=["password"])
    if {"role", "supervisor"} & set(changed):
        _validate_supervision(member)
    if admins == [member] and not member.is_admin:
        raise ValidationError({"role": _only_admin()})
    if "role" in changed and not member.can_plan and member.assistants.filter(is_active=True):
        message = _("First give this user’s assistants another supervisor.")
        raise ValidationError({"role": message})
    member.save(update_fields=changed)
    return changed


def _earlier_numbers(
    member: User, fields: dict[str, Any], mistaken: Collection[str]
) -> dict[str, Any]:
    kept = {}
    for name in ("license_number", "npi"):
        earlier, present = list(member.earlier_numbers.get(name, ())), getattr(member, name)
        if name in mistaken:
            del earlier[-1:]
        if present and fields.get(name, present) != present:
            earlier.append([present, timezone.now().isoformat()])
        if earlier:
            kept[name] = earlier
    return kept


@transaction.atomic
def disable(*, member: User) -> None:
    """Nothing that she wrote or signed changes."""
    if _active_admins() == [member]:
        raise ValidationError(_only_admin())
    member.is_active = False
    member.save(update_fields=["is_active"])
    end_sign_ins(user=member)


def enable(*, member: User) -> None:
    member.is_active = True
    member.save(update_fields=["is_active"])


@transaction.atomic
def reset_password(*, member: User, password: str, is_temporary: bool) -> None:
    set_password(user=member, password=password, is_temporary=is_temporary)
    lockout.clear(member.username)


def password_stamp(member: User) -> str:
    """Changes when her password does, so that a form which has already reset it is known."""
    return salted_hmac("deftdeck.password_stamp", member.password, algorithm="sha256").hexdigest()


def temporary_password(*, stamp: str, sign_in_key: str) -> str:
    """The same for one form in one admin's sign-in, so it can be shown again and never stored."""
    digest = salted_hmac("deftdeck.temporary", f"{sign_in_key}:{stamp}", algorithm="sha256")
    letters = "".join(ALPHABET[byte % len(ALPHABET)] for byte in digest.digest()[:16])
    return two_factor.in_fours(letters, "-")


@transaction.atomic
def remove_authenticator(*, member: User) -> None:
    """For a lost phone, which may also be signed in."""
    two_factor.turn_off(user=member)
    lockout.clear(member.username, [lockout.CODE])
    end_sign_ins(user=member)


def _active_admins() -> list[User]:
    return list(User.objects.filter(role=Role.ADMIN, is_active=True))


def _only_admin() -> str:
    return _("This is the only admin. Make someone else an admin first.")
