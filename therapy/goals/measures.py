"""What a goal can measure, and how each kind of value is written."""

from fractions import Fraction

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from therapy.catalog.scales import Assistance
from therapy.stats.figures import percent_text, rounded


class Measure(models.TextChoices):
    ACCURACY = "accuracy", _("Accuracy")
    COUNT = "count", _("Count")
    RATE = "rate", _("Count per minute")
    DURATION = "duration", _("Duration")
    ASSISTANCE = "assistance", _("Level of help")
    ATTAINMENT = "attainment", _("Goal attainment scale")
    # Only the screen can time this.
    REACTION = "reaction", _("Reaction time")


# Whether higher is better, for the measures where it is not her choice.
FIXED_DIRECTIONS: dict[str, bool] = {
    Measure.ASSISTANCE: False,
    Measure.ATTAINMENT: True,
    Measure.REACTION: False,
}

ATTAINMENT_NAMES = {
    -2: _("−2: much less than expected"),
    -1: _("−1: less than expected"),
    0: _("0: the expected level"),
    1: _("+1: more than expected"),
    2: _("+2: much more than expected"),
}


def value_text(measure: str, value: Fraction, threshold: Fraction | None = None) -> str:
    """Values are percentages, counts, counts a minute, seconds, help levels, or -2 to +2."""
    landmarks = (Fraction(0),) if threshold is None else (Fraction(0), threshold)
    match measure:
        case Measure.ACCURACY:
            return percent_text(value, threshold)
        case Measure.RATE:
            rate = rounded(value, places=1, apart_from=landmarks)
            return gettext("%(rate)s per minute") % {"rate": rate}
        case Measure.DURATION:
            return duration_text(value)
        case Measure.REACTION:
            seconds = rounded(value, places=2, apart_from=landmarks)
            return gettext("%(seconds)s s") % {"seconds": seconds}
        case Measure.ASSISTANCE:
            return str(Assistance(int(value)).label)
        case Measure.ATTAINMENT:
            return f"{int(value):+d}".replace("+0", "0").replace("-", "−")
    return rounded(value, places=1, apart_from=landmarks)


def duration_text(length: Fraction | int) -> str:
    minutes, rest = divmod(Fraction(length), 60)
    parts = {"minutes": minutes, "seconds": rounded(rest, places=1)}
    if not minutes:
        return gettext("%(seconds)s s") % parts
    return (
        gettext("%(minutes)s min %(seconds)s s") if rest else gettext("%(minutes)s min")
    ) % parts
