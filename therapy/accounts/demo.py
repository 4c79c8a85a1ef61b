"""The demo's accounts. Their password is published, so a demo on a network gets another."""

import os
from typing import NamedTuple

from django.contrib.auth.hashers import check_password, make_password
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import Role, User
from therapy.accounts.setup_code import ALPHABET

PASSWORD = "deftdeck-demo"
PIN = "1234"
_SHOWN_VARIABLE = "DEFTDECK_INTERNAL_DEMO_PASSWORD"


class DemoAccount(NamedTuple):
    username: str
    role: Role
    full_name: str
    description: object


ACCOUNTS = (
    DemoAccount("demo", Role.THERAPIST, "Demo Therapist", _("A therapist with a caseload")),
    DemoAccount("demo-assistant", Role.ASSISTANT, "Demo Assistant", _("Works under her")),
    DemoAccount("demo-other", Role.THERAPIST, "Other Demo Therapist", _("Has other children")),
    DemoAccount("demo-admin", Role.ADMIN, "Demo Admin", _("Manages users and care teams")),
)


def own_password() -> str:
    """This data folder's alone. It comes from the secret key, so a restart signs nobody out."""
    digest = salted_hmac("deftdeck.demo", "password", algorithm="sha256").digest()
    alphabet = ALPHABET.lower().replace("l", "")
    letters = "".join(alphabet[byte % len(alphabet)] for byte in digest[:12])
    return f"{letters[:4]}-{letters[4:8]}-{letters[8:]}"


def use_password(password: str, *, is_shown: bool) -> None:
    """Before serving: the published one or its own. One that a visitor chose stays."""
    os.environ[_SHOWN_VARIABLE] = password if is_shown else "-"
    other = own_password() if password == PASSWORD else PASSWORD
    users = User.objects.filter(username__in=[account.username for account in ACCOUNTS])
    for stored in set(users.values_list("password", flat=True)):
        if check_password(other, stored):
            users.filter(password=stored).update(password=make_password(password))


def shown_password() -> str:
    """For the sign-in page. Blank when other devices can open that page."""
    return os.environ.get(_SHOWN_VARIABLE, PASSWORD).strip("-")
