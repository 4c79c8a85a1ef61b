import uuid
from datetime import date, timedelta
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import User
from therapy.clients.names import fold
from therapy.db import plain
from therapy.db.reuse import Present, present

# The ids of the children whom a user may see: by the care team, or by a cover that has not ended.
# It is SQL, so that a tap and a move can use the same rule. `as_viewer` gives its parameters.
VISIBLE = """
    SELECT client_id FROM therapy_client_care_team WHERE user_id = %s
    UNION ALL SELECT client_id FROM therapy_cover WHERE user_id = %s AND ends_at > %s
"""


class DominantHand(models.TextChoices):
    RIGHT = "right", _("Right")
    LEFT = "left", _("Left")
    UNSETTLED = "unsettled", _("Not established")


class Language(models.TextChoices):
    ENGLISH = "en", _("English")
    SPANISH = "es", _("Spanish")


def is_current(through: str = "") -> models.Q:
    """Not archived yet. A discharge that is still to come sets `archived_at` in the future."""
    name = f"{through}archived_at"
    return models.Q(**{name: None}) | models.Q(**{f"{name}__gt": Present()})


def as_viewer(user: Any) -> list[Any]:
    """`user` is a user or her id."""
    user_id = user.pk if isinstance(user, User) else User._meta.pk.to_python(user)
    return [*plain.parameters(user_id, user_id), present()]


class VisibleIds(models.Expression):
    """`VISIBLE`, for a filter. It reads the clock whenever the query runs."""

    def __init__(self, user: Any) -> None:
        super().__init__(models.UUIDField())
        self.user = user

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return f"({VISIBLE})", as_viewer(self.user)


class ClientQuerySet(models.QuerySet["Client"]):
    def visible_to(self, user: Any) -> "ClientQuerySet":
        """The one scope through which every view reaches a child. No role widens it.

        `user` is a user or her id.
        """
        return self.filter(pk__in=VisibleIds(user))

    def current(self) -> "ClientQuerySet":
        return self.filter(is_current())

    def matching(self, words: str) -> "ClientQuerySet":
        found = self
        for word in fold(words.replace(",", " ")).split()[:10]:
            found = found.filter(search_text__contains=word)
        return found


class Client(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    given_name = models.CharField(_("first name"), max_length=100, blank=True)
    family_name = models.CharField(_("last name"), max_length=100, blank=True)
    preferred_name = models.CharField(_("preferred name"), max_length=100, blank=True)
    external_id = models.CharField(_("school or clinic ID"), max_length=100, blank=True)
    # From rosters: each further ID with who issued it, and the one above if that is not the school.
    other_ids = models.JSONField(_("other IDs"), default=dict, blank=True, editable=False)
    medicaid_id = models.CharField(_("Medicaid ID"), max_length=40, blank=True)
    pronouns = models.CharField(_("pronouns"), max_length=40, blank=True)
    language = models.CharField(
        _("home language"), max_length=10, choices=Language, default=Language.ENGLISH
    )
    # One that Deftdeck does not speak, by name. What it shows the family stays in `language`.
    other_language = models.CharField(_("other home language"), max_length=60, blank=True)
    birth_date = models.DateField(_("birth date"), null=True, blank=True)
    dominant_hand = models.CharField(
        _("dominant hand"), max_length=10, choices=DominantHand, blank=True
    )
    precautions = models.TextField(_("precautions"), max_length=2000, blank=True)
    school = models.CharField(_("school"), max_length=150, blank=True)
    # By the child's last day there, so that a move leaves the minutes owed before it as they were.
    earlier_schools = models.JSONField(
        _("earlier schools"), default=dict, blank=True, editable=False
    )
    grade = models.CharField(_("grade"), max_length=40, blank=True)
    teacher = models.CharField(_("teacher"), max_length=150, blank=True)
    case_manager = models.CharField(_("case manager"), max_length=150, blank=True)
    parent = models.CharField(_("parent or guardian"), max_length=200, blank=True)
    diagnosis = models.CharField(_("diagnosis"), max_length=300, blank=True)
    review_on = models.DateField(_("next plan review"), null=True, blank=True)
    reevaluation_on = models.DateField(_("next re-evaluation"), null=True, blank=True)
    reports_every_ten_days = models.BooleanField(
        _("a report is due every ten treatment days"), default=False
    )
    archived_at = models.DateTimeField(null=True, editable=False)
    care_team = models.ManyToManyField(User, related_name="clients", blank=True)
    # Family name first, so it also sorts the caseload.
    search_text = models.TextField(editable=False)
    # Digests of erased children's names that this child's signed text holds, to keep hiding them.
    withheld_names = models.JSONField(default=list, blank=True, editable=False)

    objects = ClientQuerySet.as_manager()

    class Meta:
        ordering = ["search_text"]
        constraints = [
            models.CheckConstraint(
                condition=~models.Q(given_name="", family_name=""),
                name="client_has_a_name",
                violation_error_message=_("Enter the child’s name."),
            ),
            models.UniqueConstraint(
                fields=["external_id"],
                condition=~models.Q(external_id=""),
                name="client_external_id_unique",
                violation_error_message=_("Another child already has this ID."),
                violation_error_code="unique",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.given_name} {self.family_name}".strip()

    def save(self, *args: Any, **options: Any) -> None:
        self.set_search_text()
        super().save(*args, **options)

    def get_absolute_url(self) -> str:
        return reverse("client", args=[self.pk])

    def set_search_text(self) -> None:
        names = (self.family_name, self.given_name, self.preferred_name, self.external_id)
        self.search_text = fold(" ".join([*names, *self.other_ids]))

    @property
    def schools(self) -> set[str]:
        return {self.school, *self.earlier_schools.values()}

    def school_on(self, day: date) -> str:
        last_day = min((each for each in self.earlier_schools if str(day) <= each), default=None)
        return str(self.earlier_schools.get(last_day, self.school))

    def moved_to(self, school: str, today: date) -> dict[str, Any]:
        """The other fields that change with the school."""
        yesterday = str(today - timedelta(days=1))
        if not self.school or fold(school) == fold(self.school):
            return {}
        return {"earlier_schools": {yesterday: self.school} | self.earlier_schools}

    @property
    def is_archived(self) -> bool:
        return self.archived_at is not None and self.archived_at <= timezone.now()

    @property
    def details(self) -> list[tuple[str, object]]:
        """The optional facts that are filled in, each with its label."""
        names = ["external_id", "medicaid_id", "birth_date", "diagnosis", "grade", "teacher"]
        names += ["case_manager", "parent", "other_language", "review_on", "reevaluation_on"]
        values = {name: getattr(self, name) for name in names}
        values["dominant_hand"] = self.get_dominant_hand_display()
        labels = {field.name: str(field.verbose_name) for field in self._meta.fields}
        return [(labels[name], value) for name, value in values.items() if value]

    @property
    def short_name(self) -> str:
        """What she calls the child."""
        return self.preferred_name or self.given_name or self.family_name


class CoverQuerySet(models.QuerySet["Cover"]):
    def current(self) -> "CoverQuerySet":
        return self.filter(ends_at__gt=Present())


class Cover(models.Model):
    """A colleague's access to a child, for a time. She is not on the care team.

    Every query compares `ends_at` with the clock, so nothing has to run for it to end.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    client = models.ForeignKey(Client, models.CASCADE, related_name="covers")
    user = models.ForeignKey(User, models.PROTECT, related_name="covers")
    covers_for = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    last_day = models.DateField()
    # The clinic's midnight after that day, or when it was ended early.
    ends_at = models.DateTimeField()

    objects = CoverQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Cover {self.pk}"


class ReviewKind(models.TextChoices):
    REVIEW = "review", _("Plan review")
    REEVALUATION = "reevaluation", _("Re-evaluation")

    @property
    def due_field(self) -> str:
        """The child's field that holds the next due date."""
        return f"{self.value}_on"


class HeldReview(models.Model):
    """A review of the plan, such as an IEP, or a re-evaluation, recorded as held."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    client = models.ForeignKey(Client, models.CASCADE, related_name="held_reviews")
    kind = models.CharField(max_length=20, choices=ReviewKind)
    # The deadline that it met, which undoing brings back.
    due_on = models.DateField(null=True)
    held_on = models.DateField()
    next_due_on = models.DateField(null=True)
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-at"]
        constraints = [
            models.UniqueConstraint(fields=["client", "kind", "held_on"], name="review_held_once")
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.held_on}"
