"""The demo's accounts. They are public: its sign-in page lists them."""

from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import Role

PASSWORD = "deftdeck-demo"
PIN = "1234"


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
