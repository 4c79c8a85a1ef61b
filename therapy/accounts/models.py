import uuid
from datetime import date, datetime
from typing import ClassVar
from zoneinfo import ZoneInfo

import tzlocal
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.hashers import check_password
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from therapy.accounts.npi import validate_npi


class Role(models.TextChoices):
    THERAPIST = "therapist", _("Therapist")
    ASSISTANT = "assistant", _("Assistant")
    ADMIN = "admin", _("Admin")


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        # Tablet keyboards capitalize the first letter.
        return self.get(username__iexact=username)


class User(AbstractBaseUser):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    username = models.CharField(
        _("user name"),
        max_length=150,
        unique=True,
        validators=[UnicodeUsernameValidator()],
        error_messages={"unique": _("That user name is taken.")},
    )
    full_name = models.CharField(_("full name"), max_length=150, blank=True)
    credentials = models.CharField(
        _("credentials"), max_length=50, blank=True, help_text=_("Such as OTR/L or COTA.")
    )
    license_number = models.CharField(_("license number"), max_length=50, blank=True, default="")
    npi = models.CharField(
        _("NPI"), max_length=10, blank=True, default="", validators=[validate_npi]
    )
    # By field, [number, the moment when it was replaced] for each that she once had, oldest first.
    earlier_numbers = models.JSONField(default=dict, blank=True, editable=False)
    role = models.CharField(_("role"), max_length=20, choices=Role, default=Role.THERAPIST)
    supervisor = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="assistants"
    )
    pin_hash = models.CharField(max_length=128, blank=True, editable=False)
    is_active = models.BooleanField(default=True)
    # Set while the password is a temporary one, which an admin knows.
    must_change_password = models.BooleanField(default=False, editable=False)
    # When a temporary password stops working. One from an earlier release has no such time.
    password_expires_at = models.DateTimeField(null=True, editable=False)
    # Raising it ends every open sign-in, for good.
    sign_in_epoch = models.PositiveIntegerField(default=0, editable=False)
    authenticator_key = models.CharField(max_length=32, blank=True, default="", editable=False)
    # The time step of the last code taken, so that no code works twice.
    authenticator_step = models.PositiveIntegerField(default=0, editable=False)

    USERNAME_FIELD = "username"
    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        ordering = [Lower("username")]
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                name="user_name_unique_in_any_case",
                violation_error_message=_("That user name is taken."),
            ),
            models.CheckConstraint(
                condition=models.Q(role__in=Role.values), name="user_role_known"
            ),
        ]

    def __str__(self) -> str:
        return self.full_name or self.username

    @property
    def signature(self) -> str:
        return f"{self}, {self.credentials}" if self.credentials else str(self)

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def can_plan(self) -> bool:
        """Assistants run sessions; adding children and writing goals is for the others."""
        return self.role != Role.ASSISTANT

    @property
    def password_has_expired(self) -> bool:
        return self.password_expires_at is not None and self.password_expires_at <= timezone.now()

    def number_at(self, field: str, moment: datetime) -> str:
        """Her license number or NPI then. If she had entered none yet, the next that she did."""
        for number, until in self.earlier_numbers.get(field, ()):
            if moment < datetime.fromisoformat(until):
                return str(number)
        return str(getattr(self, field))

    def check_pin(self, pin: str) -> bool:
        return bool(self.pin_hash) and check_password(pin, self.pin_hash)

    def get_session_auth_hash(self) -> str:
        signed = f"{self.sign_in_epoch}:{self.password}"
        return salted_hmac("deftdeck.sign_in", signed, algorithm="sha256").hexdigest()


class RecoveryCode(models.Model):
    """Replaces a two-factor code, once."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="recovery_codes")
    digest = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"Recovery code {self.pk}"


class WrongTries(models.Model):
    """A run of wrong guesses at one secret. See `lockout`."""

    # A keyed hash, never a name: people type passwords where the name goes.
    key = models.CharField(primary_key=True, max_length=64)
    count = models.PositiveIntegerField(default=0)
    wait_until = models.DateTimeField(null=True)
    forget_at = models.DateTimeField(null=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.count} wrong"


def machine_time_zone() -> str:
    try:
        return ZoneInfo(tzlocal.get_localzone_name() or "UTC").key
    except (LookupError, ValueError, OSError):
        return "UTC"


class Paper(models.TextChoices):
    LETTER = "letter", _("Letter")
    A4 = "a4", _("A4")


class IdleMinutes(models.IntegerChoices):
    FIVE = 5, _("5 minutes")
    TEN = 10, _("10 minutes")
    FIFTEEN = 15, _("15 minutes")
    THIRTY = 30, _("30 minutes")
    HOUR = 60, _("1 hour")
    TWO_HOURS = 120, _("2 hours")


class Clinic(models.Model):
    """The installation's settings: one row."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    name = models.CharField(_("clinic or school"), max_length=150)
    time_zone = models.CharField(_("time zone"), max_length=64, default=machine_time_zone)
    paper = models.CharField(_("paper size"), max_length=10, choices=Paper, default=Paper.LETTER)
    hidden_assistance = models.JSONField(default=list, blank=True)
    bills_units = models.BooleanField(_("count units by the 8-minute rule"), default=False)
    assistants_need_cosign = models.BooleanField(
        _("an assistant’s notes wait for her supervisor’s signature"), default=True
    )
    idle_minutes = models.PositiveSmallIntegerField(
        _("lock an unused screen after"), choices=IdleMinutes, default=IdleMinutes.FIFTEEN
    )
    requires_authenticator = models.BooleanField(
        _("everyone must use an authenticator app"), default=False
    )
    owes_absences = models.BooleanField(_("a child’s own absence is owed"), default=True)
    is_demo = models.BooleanField(default=False, editable=False)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_clinic")]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def load(cls) -> "Clinic":
        """The stored settings, or the defaults before anyone has set up."""
        return cls.objects.first() or cls()

    @property
    def absence_rule(self) -> str:
        """For every page and paper that shows minutes owed or missed."""
        if self.owes_absences:
            rule = _("A child’s own absence is owed, as is every other missed session.")
        else:
            rule = _("A child’s own absence is not owed. Every other missed session is.")
        return f"{rule} {_('Holidays in the school calendar owe nothing.')}"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def date_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def today(self) -> date:
        return self.date_of(timezone.now())


class Logo(models.Model):
    """The clinic's, for its reports. Apart from `Clinic`, which every request loads."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    png = models.BinaryField()
    width = models.PositiveSmallIntegerField()
    height = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_logo")]

    def __str__(self) -> str:
        return f"{self.width} × {self.height}"
