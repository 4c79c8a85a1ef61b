from datetime import date
from decimal import Decimal
from uuid import uuid4

from tests import build
from therapy.db import bulk
from therapy.goals.models import Criterion
from therapy.sessions.models import Result, Tap

AWKWARD = "Zoë said \"100%s\" \\N {a,b}\n\t'null' 🙂"


def test_rows_are_stored_as_save_would_store_them(owner, child, goal):
    visit = build.past_visit(owner, child, date(2026, 3, 3), goal=goal, successes=1, trials=2)
    Result.objects.update(remark=AWKWARD, measures=[{"text": AWKWARD, "at": 0.1, "of": None}])
    Criterion.objects.update(threshold=Decimal("87.55"), replaced={"due_on": date(2026, 5, 1)})
    for model in (Tap, Result, Criterion):
        rows, before = [*model.objects.all()], [*model.objects.values()]
        bulk.delete(model, [*(row.pk for row in rows), *(uuid4() for _ in range(1000))])
        assert not model.objects.exists()
        statement = bulk.Insert(model)
        for row in rows:
            statement.add(row)
        statement.run()
        assert [*model.objects.values()] == before
    assert visit.taps.exists()


def test_an_update_changes_only_its_own_rows_and_fields(owner, child, goal):
    for day in (3, 4, 5):
        build.past_visit(owner, child, date(2026, 3, day), goal=goal, successes=1, trials=2)
    results = Result.objects.order_by("participant__date")
    statement = bulk.Update(Result, ["remark", "count"])
    for result, count in zip(results.all(), (7, None), strict=False):
        result.remark, result.count, result.trials = AWKWARD, count, 9
        statement.add(result)
    statement.run()
    found = results.values_list("remark", "count", "trials")
    assert [*found] == [(AWKWARD, 7, 2), (AWKWARD, None, 2), ("", None, 2)]
