import uuid
from typing import Any, Self, TypeVar

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import User

_Entry = TypeVar("_Entry", bound="CatalogEntry")


class CatalogQuerySet(models.QuerySet[_Entry]):
    def in_use(self) -> Self:
        return self.filter(retired_at=None)


class CatalogEntry(models.Model):
    """Built in, or added by someone in the clinic. Retired, never deleted: results point at it."""

    slug: "models.SlugField[str, str]"
    # Empty for the built-in entries, and for those imported on the command line.
    author = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    retired_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        abstract = True

    @property
    def is_own(self) -> bool:
        return self.slug.startswith("own-")

    def can_be_changed_by(self, user: User) -> bool:
        return self.is_own and (self.author_id == user.pk or user.is_admin)


class Skill(CatalogEntry):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    slug = models.SlugField(unique=True)
    position = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=100)
    description = models.TextField()
    watch_for = models.JSONField(default=list)

    objects = CatalogQuerySet["Skill"].as_manager()

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("skill", args=[self.pk])


class ActivityKind(models.TextChoices):
    DRILL = "drill", _("Card handling")
    TASK = "task", _("Build and sort")
    GAME = "game", _("Games")
    OWN = "own", _("Your clinic’s own")


class Activity(CatalogEntry):
    """`guide`, `counters` and `options` have the shapes given in docs/architecture.md."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    slug = models.SlugField(unique=True)
    position = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=10, choices=ActivityKind)
    summary = models.TextField()
    picture = models.CharField(max_length=100, blank=True)
    skills = models.ManyToManyField(Skill, related_name="activities")
    # The engine in `games` that plays it on screen; blank for real cards only.
    game = models.CharField(max_length=30, blank=True)
    guide = models.JSONField(default=dict)
    counters = models.JSONField(default=list)
    options = models.JSONField(default=list)
    # The words for its settings and measures on screen: see docs/play.md.
    screen = models.JSONField(default=dict)

    objects = CatalogQuerySet["Activity"].as_manager()

    class Meta:
        ordering = ["position"]
        verbose_name_plural = "activities"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("activity", args=[self.pk])

    def counter(self, key: str) -> dict[str, Any] | None:
        return next((counter for counter in self.counters if counter["key"] == key), None)
