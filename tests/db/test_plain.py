"""Plain SQL reads the same records as the ORM, on either database."""

from tests import build
from tests.play.tables import deal
from therapy.accounts.models import Clinic, User
from therapy.catalog.models import Activity
from therapy.db import plain
from therapy.goals.models import Goal
from therapy.play.models import SavedGame
from therapy.sessions.models import Participant, Result, Session


def test_every_field_has_the_value_and_type_that_the_orm_gives(goal, visit):
    def typed(record):
        values = (getattr(record, field.attname) for field in record._meta.fields)
        return [(type(value), value) for value in values]

    Goal.objects.update(baseline="12.3")
    build.tap(visit, "success", goal=goal)
    deal(visit, "sort")
    for model in (User, Clinic, Activity, Goal, Session, Participant, Result, SavedGame):
        expected = model.objects.first()
        sql = f"SELECT {plain.columns(model)} FROM {model._meta.db_table} WHERE id = %s"
        assert typed(plain.first(model, sql, expected.pk)) == typed(expected)
