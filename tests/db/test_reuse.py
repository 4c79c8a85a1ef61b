"""A query that is built once must hold no reading of the clock, or a cover would never end."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from tests import build
from tests.schedule.plans import TODAY, set_clock
from therapy.clients.models import Client
from therapy.clients.views import child
from therapy.db.reuse import CompiledOnce, pk_among
from therapy.goals.models import Goal
from therapy.notes import queries as notes
from therapy.reports.week import due
from therapy.schedule import occurrences, standings
from therapy.today import views as today


def test_a_kept_query_is_the_same_as_a_new_one_a_day_later(owner, monkeypatch):
    queries = [
        (today._waiting, owner.pk),
        (notes._unattended,),
        (due._caseload, owner.pk),
        (due._periods, owner.pk, TODAY),
        (standings._summed, TODAY, TODAY),
        (occurrences._slots, owner.pk, TODAY, TODAY),
        (occurrences._recorded, owner.pk, TODAY, TODAY),
        (child._visits, owner.pk),
        (child._not_taken_back, owner.pk),
        (child._places, owner.pk, True),
        (child._results_until, TODAY),
    ]
    set_clock(monkeypatch)
    kept = [query(*arguments) for query, *arguments in queries]
    for each in kept:
        list(each)  # which keeps any SQL that is compiled once
    later = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    for old, (query, *arguments) in zip(kept, queries, strict=True):
        assert str(old.query) == str(query.__wrapped__(*arguments).query)


def test_kept_sql_reads_the_clock_each_time(owner, monkeypatch):
    leaving = build.child([owner], "Anouk", archived_at=timezone.now() + timedelta(hours=1))
    current = Client.objects.visible_to(owner).current().values("pk")
    nested = Client.objects.filter(pk_among(current)).values("pk")
    children = Client.objects.filter(pk_among(nested))
    assert list(children.all()) == list(children.all()) == [leaving]
    later = timezone.now() + timedelta(hours=2)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert not children.all()


def test_kept_sql_reads_the_present_rows_even_inside_another_query(owner):
    anouk = build.child([owner], "Anouk")
    build.child([owner], "Bastien")
    has_goal = CompiledOnce(Exists(Goal.objects.filter(client=OuterRef("pk"))))
    children = Client.objects.annotate(has_goal=has_goal)
    assert not any(each.has_goal for each in children.all())
    build.goal(owner, anouk)
    assert [each for each in children.all() if each.has_goal] == [anouk]
    hers = Client.objects.filter(pk__in=children.filter(has_goal=True).values("pk"))
    assert list(hers) == [anouk]
