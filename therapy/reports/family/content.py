"""What a family's report says, in plain text. The PDF and the web page only arrange it."""

from dataclasses import dataclass
from datetime import date
from fractions import Fraction

from therapy.progress.points import Point
from therapy.progress.queries import GoalProgress
from therapy.reports.progress.content import ReportNote, ReportSection
from therapy.sessions.models import WorkSample


@dataclass(frozen=True)
class Start:
    day: date
    value: Fraction
    # Empty where the figure was written with the goal.
    points: list[Point]


@dataclass(frozen=True)
class Figure:
    label: str
    when: str
    text: str
    # The help that it took, or what else the target asks.
    detail: str = ""
    is_now: bool = False


@dataclass(frozen=True)
class Photo:
    sample: WorkSample
    caption: str


@dataclass(frozen=True, kw_only=True)
class FamilyGoal:
    progress: GoalProgress
    start: Start | None
    number: str
    # Such as "Goal 2".
    label: str
    title: str
    # For the list at the top: a few words, and how much of the way to the target is covered.
    standing: str
    share: float | None
    is_uncounted: bool
    sentence: str
    judgement: str
    sessions: str
    figures: list[Figure]
    chart_title: str
    remarks: str
    comment_label: str
    comment: str
    photos: list[Photo]

    @property
    def is_under_its_goal(self) -> bool:
        return "." in self.number


@dataclass(frozen=True, kw_only=True)
class FamilyContent:
    attendance: str
    goals: list[FamilyGoal]
    closing: list[ReportSection]
    notes: list[ReportNote]
    footnote: str
