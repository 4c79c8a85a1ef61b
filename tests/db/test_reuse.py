"""A query that is built once must hold no reading of the clock, or a cover would never end."""

from datetime import timedelta

from django.utils import timezone

from tests.schedule.plans import TODAY, set_clock
from therapy.clients.views import child
from therapy.reports.week import due
from therapy.schedule import occurrences, standings
from therapy.today import views as today


def test_a_kept_query_is_the_same_as_a_new_one_a_day_later(owner, monkeypatch):
    queries = [
        (today._waiting, owner.pk),
        (due._caseload, owner.pk),
        (due._periods, owner.pk, TODAY),
        (standings._summed, TODAY, TODAY),
        (occurrences._slots, owner.pk, TODAY, TODAY),
        (occurrences._recorded, owner.pk, TODAY, TODAY),
        (child._visits, owner.pk),
        (child._places, owner.pk, True),
        (child._results_until, TODAY),
    ]
    set_clock(monkeypatch)
    kept = [build(*arguments) for build, *arguments in queries]
    later = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    for old, (build, *arguments) in zip(kept, queries, strict=True):
        assert str(old.query) == str(build.__wrapped__(*arguments).query)
