from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db.models import F
from django.utils.translation import gettext as _

from therapy.accounts import lockout
from therapy.accounts.models import User
from therapy.accounts.pins import looks_like_a_pin

LONGEST_PASSWORD = 256


def create_user(
    *,
    username: str,
    password: str,
    role: str,
    full_name: str = "",
    credentials: str = "",
    supervisor: User | None = None,
    must_change_password: bool = False,
) -> User:
    user = User(
        username=User.normalize_username(username),
        role=role,
        full_name=full_name,
        credentials=credentials,
        supervisor=supervisor,
        must_change_password=must_change_password,
    )
    _validate_storable(username, full_name, credentials)
    user.full_clean(exclude=["password"])
    validate_supervision(user)
    validate_new_password(password)
    user.set_password(password)
    user.save()
    return user


def validate_supervision(user: User) -> None:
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
    user.must_change_password = is_temporary
    user.save(update_fields=["password", "must_change_password"])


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
