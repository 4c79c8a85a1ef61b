import uuid
from datetime import date

import pytest
from django.db.models import F

from tests import build
from tests.threads import at_once
from therapy.sessions.models import Participant, Result
from therapy.sql import prepared
from therapy.sql.loading import as_if_prefetched


@prepared.row
def visit_for(user, visit_id, attendance):
    visits = Participant.objects.visible_to(user).filter(pk=visit_id, attendance=attendance)
    return visits.filter(session__is_practice=False).select_related("session")


def values_of(row):
    return {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}


def test_it_finds_what_the_queryset_finds_in_one_query(owner, visit, django_assert_num_queries):
    for each in (visit, build.running_visit(owner, build.child([owner], "Other"))):
        with django_assert_num_queries(1):
            found = visit_for(owner.pk, each.pk, "delivered")
            loaded = [values_of(found), values_of(found.session)]
        stored = Participant.objects.get(pk=each.pk)
        assert loaded == [values_of(stored), values_of(stored.session)]


def test_every_argument_counts_each_time(owner, outsider, visit):
    assert visit_for(owner.pk, visit.pk, "delivered") == visit
    assert visit_for(outsider.pk, visit.pk, "delivered") is None
    assert visit_for(owner.pk, uuid.uuid4(), "delivered") is None
    assert visit_for(owner.pk, visit.pk, "' OR 1 = 1 --") is None


def test_threads_do_not_share_arguments_or_a_connection(transactional_db, owner, outsider, visit):
    def ask_often(user):
        return {visit_for(user.pk, visit.pk, "delivered") for _time in range(100)}

    assert at_once(ask_often, (owner, outsider)) == [{visit}, {None}]


def results_since(children, day):
    found = Result.objects.filter(participant__client__in=children, participant__date__gte=day)
    joined = found.select_related("goal", "skill", "participant__session", "participant__note")
    return joined.annotate(born=F("participant__client__birth_date")).order_by("pk")


def typed(row):
    """With everything that was joined to it. Types too, since 1 == True."""
    own = {name: (type(value), value) for name, value in vars(row).items() if name != "_state"}
    joined = {name: each for name, each in row._state.fields_cache.items() if name != "participant"}
    return own, row._state.adding, {name: each and each.pk for name, each in joined.items()}


@pytest.fixture
def history(owner, child, goal, visit):
    for day in (2, 9):
        build.past_visit(owner, child, date(2026, 3, day), goal=goal, successes=4, trials=5)
    build.tap(visit, "success", skill=build.skill("manual-dexterity"))
    Result.objects.filter(goal=goal).update(settings={"cards": "Łarge"}, timings=[1.5, 2])


@pytest.mark.usefixtures("history")
@pytest.mark.parametrize(("children", "day", "count"), [(0, 2, 0), (1, 2, 3), (2, 3, 2)])
def test_rows_equal_the_querysets(owner, child, children, day, count):
    arguments = [child, build.child([owner], "Other")][:children], date(2026, 3, day)
    found, expected = prepared.rows(results_since)(*arguments), list(results_since(*arguments))
    assert len(found) == count
    for part in (lambda r: r, lambda r: r.participant, lambda r: r.participant.session):
        assert [typed(part(each)) for each in found] == [typed(part(each)) for each in expected]


@pytest.mark.usefixtures("history")
def test_tuples_equal_the_querysets(child):
    def columns(children, day):
        names = ("pk", "goal", "settings", "participant__started_at", "born", "trials")
        return results_since(children, day).values_list(*names)

    arguments = [child], date(2026, 3, 1)
    assert prepared.rows(columns)(*arguments) == list(columns(*arguments)) != []


def test_a_field_left_out_is_fetched_when_asked_for(visit, django_assert_num_queries):
    found = prepared.row(lambda pk: Participant.objects.filter(pk=pk).only("date"))(visit.pk)
    with django_assert_num_queries(1):
        assert (found.date, found.attendance) == (visit.date, "delivered")


def test_children_given_by_hand_need_no_query(child, goal, django_assert_num_queries):
    as_if_prefetched(child, "goals", [goal])
    with django_assert_num_queries(0):
        assert list(child.goals.all()) == [goal]
    assert not child.goals.filter(title="Another").exists()
