import re

from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from therapy.accounts.models import User


def create_user(
    *,
    username: str,
    password: str,
    role: str,
    full_name: str = "",
    credentials: str = "",
    supervisor: User | None = None,
) -> User:
    user = User(
        username=User.normalize_username(username),
        role=role,
        full_name=full_name,
        credentials=credentials,
        supervisor=supervisor,
    )
    user.full_clean(exclude=["password"])
    validate_password(password, user)
    user.set_password(password)
    user.save()
    return user


def validate_pin(pin: str) -> None:
    if not re.fullmatch(r"[0-9]{4,8}", pin):
        raise ValidationError(_("A PIN is 4 to 8 digits."))


def set_pin(*, user: User, pin: str) -> None:
    validate_pin(pin)
    user.pin_hash = make_password(pin)
    user.save(update_fields=["pin_hash"])
