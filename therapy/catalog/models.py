import uuid
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _


class Skill(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    slug = models.SlugField(unique=True)
    position = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=100)
    description = models.TextField()
    watch_for = models.JSONField(default=list)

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


class Activity(models.Model):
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

    class Meta:
        ordering = ["position"]
        verbose_name_plural = "activities"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("activity", args=[self.pk])

    def counter(self, key: str) -> dict[str, Any] | None:
        return next((counter for counter in self.counters if counter["key"] == key), None)
