import pytest

from therapy.goals.models import Criterion, Goal
from therapy.goals.wording import threshold_phrase


@pytest.mark.parametrize(
    ("measure", "higher", "threshold", "text"),
    [
        ("accuracy", True, 100, "100%"),
        ("count", False, 2, "2 or fewer"),
        ("duration", False, 90, "1 min 30 s or less"),
        ("assistance", False, 0, "Independent"),
        ("assistance", False, 6, "Minimal or less help"),
        ("attainment", True, 0, "A rating of 0 or higher"),
        ("attainment", True, 2, "A rating of +2"),
    ],
)
def test_a_threshold_in_words(measure, higher, threshold, text):
    goal = Goal(measure=measure, higher_is_better=higher)
    assert threshold_phrase(goal, Criterion(threshold=threshold)) == text
