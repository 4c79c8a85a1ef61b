import uuid
from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from tests import build
from therapy.sessions.models import Participant
from therapy.sql import prepared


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
        try:
            return {visit_for(user.pk, visit.pk, "delivered") for _time in range(100)}
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(ask_often, (owner, outsider))) == [{visit}, {None}]
