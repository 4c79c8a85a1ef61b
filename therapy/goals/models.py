import uuid
from copy import copy
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from operator import or_
from typing import Any

from django.core.exceptions import ValidationError
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import User
from therapy.catalog.models import Activity, Skill
from therapy.clients.models import Client
from therapy.goals.screen_measures import ACCESS_METHODS
from therapy.measures import CHOICES, DEFAULT_MEASURE, MEASURES, Measure
from therapy.measures.samples import MOST_ROWS, MOST_TOTAL, checked_rows
from therapy.measures.scales import Assistance, Source

_SCREEN_ONLY = [Q(measure=key) for key, each in MEASURES.items() if each.needs_screen]


class GoalState(models.TextChoices):
    ACTIVE = "active", _("Active")
    MET = "met", _("Met")
    DISCONTINUED = "discontinued", _("Discontinued")


class Goal(models.Model):
    """Its fields hold its newest words and state. `as_of` gives those of any other day."""

    # What a change of the goal replaces from a day on, along with its criterion.
    DATED = (
        *("title", "sentence", "task", "conditions", "unit", "sentence_is_built"),
        *("baseline", "attainment_levels", "due_on"),
    )

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    client = models.ForeignKey(Client, models.PROTECT, related_name="goals")
    # Set on an objective: a step toward its parent, logged and charted like any goal.
    parent = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="objectives"
    )
    title = models.CharField(_("short title"), max_length=80)
    sentence = models.TextField(_("goal statement"), max_length=2000, blank=True)
    # The parts that the builder writes the sentence from, unless she worded it herself.
    task = models.CharField(max_length=200, blank=True)
    conditions = models.CharField(max_length=200, blank=True)
    unit = models.CharField(max_length=60, blank=True)
    sentence_is_built = models.BooleanField(default=False)
    skills = models.ManyToManyField(Skill, related_name="goals", blank=True)
    measure = models.CharField(max_length=20, choices=CHOICES, default=DEFAULT_MEASURE)
    higher_is_better = models.BooleanField(default=True)
    source = models.CharField(max_length=10, choices=Source, default=Source.TABLE)
    # For a screen goal, the activity that feeds it with no typing.
    measured_by = models.ForeignKey(
        Activity, models.PROTECT, null=True, blank=True, related_name="+"
    )
    # Which of its measures does: an `Offer`'s key and label. Blank for first-try accuracy.
    screen_measure = models.CharField(max_length=60, blank=True)
    screen_measure_label = models.CharField(max_length=100, blank=True)
    # Times compare only within one access method. If she names none, the first game does.
    access = models.CharField(max_length=10, choices=ACCESS_METHODS, blank=True)
    # In the measure's own unit, as is a criterion's threshold.
    baseline = models.DecimalField(max_digits=9, decimal_places=2, null=True, blank=True)
    # For goal attainment scaling: a description of each rating, lowest first.
    attainment_levels = models.JSONField(default=list, blank=True)
    # What a rubric or a checklist is out of, and its parts if she has named them. Each part is
    # {"label", "most"}, and a step's most is 1. A sample keeps its own copy of both.
    total = models.PositiveSmallIntegerField(null=True, blank=True)
    rows = models.JSONField(default=list, blank=True)
    # By language: pairs of her words and her own translation of them.
    translations = models.JSONField(default=dict, blank=True)
    starts_on = models.DateField(_("start date"))
    due_on = models.DateField(_("to be met by"), null=True, blank=True)
    state = models.CharField(max_length=20, choices=GoalState, default=GoalState.ACTIVE)
    closed_on = models.DateField(null=True, blank=True)
    # Such an objective reopens with its goal.
    closed_with_parent = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    # Set on a copy that `as_of` made.
    _newest: "Goal | None" = None

    class Meta:
        ordering = ["created_at"]
        # In time, nearly all of a child's goals are closed.
        indexes = [models.Index(fields=["client", "state", "created_at"], name="goals_by_state")]
        constraints = [
            models.CheckConstraint(condition=~Q(title=""), name="goal_has_a_title"),
            models.CheckConstraint(
                condition=Q(due_on=None) | Q(due_on__gte=F("starts_on")),
                name="goal_due_after_start",
                violation_error_message=_("A goal cannot be due before it starts."),
            ),
            models.CheckConstraint(
                condition=Q(state=GoalState.ACTIVE, closed_on=None)
                | (~Q(state=GoalState.ACTIVE) & Q(closed_on__isnull=False)),
                name="goal_closed_has_a_date",
            ),
            models.CheckConstraint(
                condition=(Q(measured_by=None, screen_measure="") & ~reduce(or_, _SCREEN_ONLY))
                | Q(measured_by__isnull=False, source=Source.SCREEN),
                name="goal_measured_by_screen_only",
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def save(self, *args: Any, **options: Any) -> None:
        if self._newest:
            raise TypeError("Saving a goal as it once stood would undo its later changes")
        super().save(*args, **options)

    def get_absolute_url(self) -> str:
        return reverse("goal", args=[self.client_id, self.pk])

    def clean(self) -> None:
        if not (measure := MEASURES.get(self.measure)):
            return
        if not measure.has_total:
            if self.total is not None or self.rows:
                raise ValidationError(_("Only a rubric or a checklist has a total and rows."))
            return
        most = MOST_ROWS if measure.has_steps else MOST_TOTAL
        if not 1 <= (self.total or 0) <= most:
            text = _("Say how many points or steps there are in all, from 1 to %(most)s.")
            raise ValidationError(text % {"most": most})
        points = [row["most"] for row in checked_rows(self.rows)] if self.rows else []
        if points and (sum(points) != self.total or (measure.has_steps and max(points) > 1)):
            raise ValidationError(_("The rows or steps do not add up to the total."))

    @property
    def measured_as(self) -> Measure:
        return MEASURES[self.measure].of(self)

    @property
    def is_active(self) -> bool:
        return self.state == GoalState.ACTIVE

    def criterion_on(self, day: date) -> "Criterion":
        return in_force_on(list(self.criteria.all()), day)

    def as_of(self, day: date) -> "Goal":
        """The goal as it stood at the end of `day`, for reading only. Prefetch `criteria`."""
        newest = self._newest or self
        later = [each for each in list(newest.criteria.all())[1:] if each.starts_on > day]
        closed_later = newest.closed_on is not None and newest.closed_on > day
        if not closed_later and not any(each.replaced for each in later):
            return newest
        then = copy(newest)
        then._newest = newest
        for version in reversed(later):
            # A reopening replaced the closed state, which held only from its own day.
            is_closed = version.ends_closing_of is None or version.ends_closing_of <= day
            for name, value in version.replaced_words.items():
                if is_closed or name in self.DATED:
                    setattr(then, name, value)
        if then.closed_on and then.closed_on > day:
            then.state, then.closed_on, then.closed_with_parent = GoalState.ACTIVE, None, False
        return then


def in_use_on(day: date) -> Q:
    """The goals to work on. One that continues another waits for its start, when that one closes.

    Those that a discharge closes stay for the child's last session.
    """
    is_last_day = Q(closed_on=day, client__archived_at__date=day)
    is_open = Q(state=GoalState.ACTIVE) | Q(closed_on__gt=day) | is_last_day
    return is_open & (Q(starts_on__lte=day) | Q(continues=None))


def in_force_on(criteria: list["Criterion"], day: date) -> "Criterion":
    """Of one goal's criteria, oldest first. The first also covers any earlier results."""
    return next((each for each in reversed(criteria) if each.starts_on <= day), criteria[0])


class Criterion(models.Model):
    """One dated version of a goal, so that a change leaves earlier days as they were."""

    TERMS = (
        *("threshold", "min_trials", "max_assistance", "min_level", "needed", "out_of"),
        *("max_cues", "cues_per_trial"),
    )
    VALUES = (*TERMS, "confirmed", "own_terms")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    goal = models.ForeignKey(Goal, models.CASCADE, related_name="criteria")
    starts_on = models.DateField()
    threshold = models.DecimalField(max_digits=9, decimal_places=2, default=Decimal(80))
    min_trials = models.PositiveSmallIntegerField(default=5)
    max_assistance = models.PositiveSmallIntegerField(choices=Assistance, null=True, blank=True)
    # A rung of the measuring activity's ladder. Easier results do not count toward the criterion.
    min_level = models.PositiveSmallIntegerField(null=True, blank=True)
    needed = models.PositiveSmallIntegerField(default=3)
    out_of = models.PositiveSmallIntegerField(default=3)
    # Of any kind, in a session, or in each trial.
    max_cues = models.PositiveSmallIntegerField(null=True, blank=True)
    cues_per_trial = models.BooleanField(default=False)
    # An unsure goal takes results, but has no target and is never reached.
    confirmed = models.BooleanField(default=True)
    # The names of the terms that the plan's words left open. They print as her own rule.
    own_terms = models.JSONField(default=list, blank=True)
    # Those of `Goal.DATED` that this version changed, as they stood before it. If the goal was
    # reopened on this day, also the `state` and `closed_on` that it had.
    replaced = models.JSONField(default=dict, blank=True, encoder=DjangoJSONEncoder)

    class Meta:
        ordering = ["starts_on"]
        verbose_name_plural = "criteria"
        constraints = [
            models.UniqueConstraint(fields=["goal", "starts_on"], name="one_criterion_a_day"),
            models.CheckConstraint(
                condition=Q(needed__gte=1, out_of__gte=F("needed"), min_trials__gte=1),
                name="criterion_can_be_reached",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.threshold} in {self.needed} of {self.out_of}"

    def clean(self) -> None:
        if not isinstance(self.threshold, int | Decimal):
            return
        total = self.goal.total
        if total and self.threshold > total:
            text = _("The target cannot be more than the total, which is %(total)s.")
            raise ValidationError(text % {"total": total})
        if self.confirmed and not self.goal.measured_as.allows(Decimal(self.threshold)):
            text = _("The target, %(target)s, is not on this goal’s scale.")
            raise ValidationError(text % {"target": self.threshold})

    @property
    def target(self) -> Fraction:
        return Fraction(self.threshold)

    @property
    def confirmed_threshold(self) -> Decimal | None:
        """The target as it may be shown: an unsure goal's is only a guess."""
        return self.threshold if self.confirmed else None

    @property
    def terms(self) -> dict[str, Any]:
        """What a session is judged by."""
        return {name: getattr(self, name) for name in self.TERMS}

    @property
    def values(self) -> dict[str, Any]:
        """What the next version starts from."""
        return {name: getattr(self, name) for name in self.VALUES}

    @property
    def ends_closing_of(self) -> date | None:
        """If the goal was reopened with this version, the day on which it had been closed."""
        return self.replaced_words.get("closed_on")

    @property
    def replaced_words(self) -> dict[str, Any]:
        fields: dict[str, Any] = {name: Goal._meta.get_field(name) for name in self.replaced}
        return {name: fields[name].to_python(value) for name, value in self.replaced.items()}


class Phase(models.Model):
    """A change of difficulty or approach, drawn as a line on the goal's chart."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    goal = models.ForeignKey(Goal, models.CASCADE, related_name="phases")
    starts_on = models.DateField(_("from"))
    label = models.CharField(_("what changed"), max_length=40)

    class Meta:
        ordering = ["starts_on"]

    def __str__(self) -> str:
        return self.label


class SavedGoal(models.Model):
    """A goal in one therapist's own bank. It names no child and points at none."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(User, models.CASCADE, related_name="saved_goals")
    # Shaped like an entry in seeds/goal_bank.toml.
    terms = models.JSONField()
    saved_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["-saved_at"]

    def __str__(self) -> str:
        return str(self.terms["title"])
