"""The demo at any hour, over years, and when it is opened again later."""

from datetime import UTC, datetime, timedelta

import pytest
from django.db import transaction
from django.db.models import Max

from therapy import demo
from therapy.accounts.models import Clinic, User
from therapy.catalog.services import load_seeds
from therapy.clients.models import Client
from therapy.clients.services import set_archived
from therapy.goals.models import Goal, GoalState
from therapy.jobs.progress import shown_by
from therapy.notes.models import Cosignature, Note, Signature
from therapy.notes.queries import visits_to_sign
from therapy.play.models import SavedGame
from therapy.schedule.occurrences import load_schedule
from therapy.sessions.models import Participant, Result, Session, Tap

WEDNESDAY = datetime(2024, 3, 13, 15, 0, tzinfo=UTC)


@pytest.fixture(autouse=True)
def set_clock(db, monkeypatch):
    load_seeds()
    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: "America/Los_Angeles")

    def set_to(now):
        monkeypatch.setattr("django.utils.timezone.now", lambda: now)

    set_to(WEDNESDAY)
    return set_to


def assert_a_working_day(now):
    today = Clinic.load().date_of(now)
    visit = Participant.objects.running().get()
    assert visit.session.date == today
    assert timedelta() <= now - visit.started_at <= timedelta(minutes=10)
    assert visit.client.goals.filter(state=GoalState.ACTIVE).count() == 3
    plan = load_schedule(User.objects.get(username="demo"), today - timedelta(days=28), today)
    assert any(each.waiting for each in plan.on(today))
    assert not any(each.waiting for each in plan.occurrences if each.date < today)
    assert not Session.objects.filter(date__gt=today).exists()
    moments = [(Session, "ended_at"), (SavedGame, "ended_at"), (Note, "saved_at")]
    for model, field in [*moments, (Tap, "at"), (Signature, "at"), (Cosignature, "at")]:
        assert (model.objects.aggregate(last=Max(field))["last"] or now) <= now


@pytest.mark.parametrize(
    "local",
    ["2024-03-10T03:02-07:00", "2024-12-25T23:59-08:00", "2024-07-06T00:00:30-07:00"],
    ids=["as the clocks go forward on a Sunday", "Christmas night", "just past midnight"],
)
def test_any_moment_is_a_working_day(set_clock, local):
    now = datetime.fromisoformat(local).astimezone(UTC)
    set_clock(now)
    demo.fill(clients=3, years=0.02, seed=1)
    assert_a_working_day(now)


def test_the_smallest_demo_has_a_running_session():
    demo.fill(clients=1, years=0, seed=1)
    assert Participant.objects.running().get().client.goals.count() == 3


def history(seed):
    with transaction.atomic():
        demo.fill(clients=2, years=0.04, seed=seed)
        child = "participant__client__external_id"
        rows = Result.objects.order_by("participant__started_at", child, "first_tap")
        found = (
            list(Client.objects.values_list("given_name", "birth_date")),
            list(rows.values_list("participant__started_at", "successes", "trials", "count")),
            sorted(note.text for note in Note.objects.all()),
        )
        transaction.set_rollback(True)
    return found


def test_the_seed_decides_the_history():
    assert history(seed=5) == history(seed=5) != history(seed=6)


def test_over_years_goals_close_and_are_replaced(monkeypatch):
    monkeypatch.setattr("therapy.demo.diary._EARLIER_VISITS", 20)
    demo.fill(clients=1, years=3, seed=1)
    child = Client.objects.get(external_id="DEMO-001")
    first = child.visits.in_order().first().session.date
    assert timedelta(weeks=150) < WEDNESDAY.date() - first <= timedelta(days=3 * 366)
    assert first.year - child.birth_date.year >= 3
    assert child.goals.filter(state=GoalState.MET).count() >= 2
    for result in Result.objects.filter(goal__client=child).select_related("goal"):
        day = result.participant.session.date
        assert result.goal.starts_on <= day <= (result.goal.closed_on or day)
    assert not visits_to_sign(User.objects.get(username="demo"))


def test_an_interrupted_run_leaves_nothing():
    def interrupt(_stage, done, _total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), shown_by(interrupt):
        demo.fill(clients=2, years=0.1, seed=1)
    assert not demo.holds_records()
    assert not Goal.objects.exists()


def test_a_demo_reopened_weeks_later_catches_up(set_clock):
    demo.fill(clients=4, years=0.02, seed=1)
    left_running = Participant.objects.running().get()
    archived = Client.objects.get(external_id="DEMO-002")
    set_archived(user=User.objects.get(username="demo"), client=archived, archived=True)
    visits_before = archived.visits.count()

    later = WEDNESDAY + timedelta(days=18)  # a Sunday, past the first child's plan review
    set_clock(later)
    demo.catch_up()

    assert_a_working_day(later)
    left_running.refresh_from_db()
    assert left_running.minutes == 30
    assert left_running.client.review_on > later.date()
    assert archived.visits.count() == visits_before


def test_a_demo_in_recent_use_is_left_alone(set_clock):
    demo.fill(clients=1, years=0, seed=1)
    before = list(Session.objects.values())
    set_clock(WEDNESDAY + timedelta(hours=1))
    demo.catch_up()
    assert list(Session.objects.values()) == before
