from datetime import UTC, date, datetime, time
from uuid import uuid4

import pytest
from django.template import Context, Engine, Template
from django.urls import NoReverseMatch, reverse
from django.utils import timezone

from therapy.markup.links import link


def test_a_link_is_what_reverse_gives():
    for day in (date(2026, 3, 4), date(9001, 1, 1)):
        parts = [uuid4(), day, uuid4()]
        assert link("occurrence-missed", *parts) == reverse("occurrence-missed", args=parts)
    with pytest.raises(NoReverseMatch):
        link("client", day)


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ('{{ v|date }}; {{ v|date:"D" }}', date(2026, 3, 4), "Mar 4, 2026; Wed"),
        ('{{ v|time }}; {{ v|time:"H" }}', time(13, 5), "1:05 PM; 13"),
        ("{{ v|date }}; {{ v|time }}", datetime(2026, 3, 4, 2, tzinfo=UTC), "Mar 3, 2026; 9:00 PM"),
        ("{{ v|date }}; {{ v|time }}", None, "; "),
    ],
)
def test_dates_and_times_read_as_with_djangos_filters(text, value, expected):
    with timezone.override("America/New_York"):
        for template in (Template(text), Engine().from_string(text)):
            assert template.render(Context({"v": value})) == expected
