"""What the therapist adds to a progress report, and the drafts that she starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from uuid import UUID

from django.db import models
from django.utils.translation import gettext_lazy as _

from therapy.reports.drafting import draft_paragraph
from therapy.reports.home_play import draft_home_play

__all__ = ["Commentary", "GoalComment", "Judgement", "draft_home_play", "draft_paragraph"]


class Judgement(models.TextChoices):
    """Whether the child is on course to meet a goal by its date. Only she decides this."""

    ON_COURSE = "on_course", _("On course to meet the goal by its date")
    MORE_TIME = "more_time", _("Making progress, but may need more time")
    NOT_ON_COURSE = "not_on_course", _("Not on course to meet the goal by its date")
    MET = "met", _("Goal met")
    TOO_EARLY = "too_early", _("Too early to tell")
    NOT_WORKED_ON = "not_worked_on", _("Not worked on in this period")


@dataclass(frozen=True)
class GoalComment:
    # None prints the drafted paragraph; an empty one prints nothing.
    paragraph: str | None = None
    # One of `Judgement`'s values, or empty.
    judgement: str = ""


@dataclass(frozen=True)
class Commentary:
    goals: Mapping[UUID, GoalComment] = field(default_factory=dict)
    comment: str = ""
    recommendation: str = ""
    # None prints the drafted suggestions.
    home_play: str | None = None

    def on(self, goal_id: UUID) -> GoalComment:
        return self.goals.get(goal_id, GoalComment())
