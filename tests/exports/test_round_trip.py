from datetime import date
from random import Random

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from tests import build
from tests.exports import moving
from tests.exports.histories import History
from therapy.clients.models import Client
from therapy.endings.services import discharge
from therapy.goals.models import Criterion, Goal
from therapy.imports.problems import BadFile
from therapy.notes.models import Note
from therapy.schedule.periods import DAY
from therapy.sessions.queries import counted_results
from therapy.sessions.totals import Totals

PERIODS = [(date(2025, 1, 1), date(2025, 12, 31)), (date(2025, 3, 4), date(2025, 3, 7))]


def records():
    """All that is promised to survive, without the ids that may differ."""
    results = counted_results(until=date.max).select_related("goal", "skill", "activity")
    notes = Note.objects.filter(
        participant__voided_at=None, participant__session__is_practice=False
    )
    return {
        "children": sorted(Client.objects.values_list(), key=str),
        "goals": sorted(Goal.objects.values_list(), key=str),
        # An unsure version's terms are only a guess, and are not exported.
        "versions": {
            (each.goal_id, each.starts_on): (each.replaced, each.confirmed and each.values)
            for each in Criterion.objects.all()
        },
        "results": {
            client.pk: [
                (
                    *(each.participant.session.date, each.participant.minutes, each.title),
                    *(str(each.activity), each.source, each.settings, Totals.stored_in(each)),
                )
                for each in results.filter(participant__client=client)
            ]
            for client in Client.objects.all()
        },
        "notes": sorted(note.text.replace("\r\n", "\n") for note in notes),
        "progress": moving.progress_documents(PERIODS),
    }


@seed(8)
@settings(
    max_examples=10,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(st.data(), st.integers(0, 2**32))
def test_any_roster_and_history_survive(owner, data, number):
    with moving.rolled_back():
        History(owner, data.draw, Random(number))
        before, files = records(), moving.files_in(moving.exported())
        has_rows = bool(moving.rows_of(files["data.csv"]))
        assert not moving.bring_roster(files["roster.csv"]).writes
        assert not (has_rows and moving.bring_data(files["data.csv"]).writes)
        with moving.empty_installation():
            moving.bring_roster(files["roster.csv"])
            if has_rows:
                plan = moving.bring_data(files["data.csv"])
                assert (plan.skipped, plan.warnings) == ([], [])
            assert records() == before


def test_a_child_who_is_leaving_moves_only_with_her_goals_closed(owner, child, goal, clinic):
    build.past_visit(owner, child, date(2025, 3, 4), goal=goal, successes=3, trials=5)
    earlier = moving.files_in(moving.exported())
    discharge(user=owner, client_id=child.pk, last_day=clinic.today() + DAY, reason="moved")
    files = moving.files_in(moving.exported())
    with moving.empty_installation():
        moving.bring_roster(files["roster.csv"])
        with pytest.raises(BadFile, match="is discharged after"):
            moving.bring_data(earlier["data.csv"])
        moving.bring_data(files["data.csv"])
        assert Goal.objects.get().closed_on == clinic.today() + DAY
