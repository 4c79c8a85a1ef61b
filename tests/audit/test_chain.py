import hashlib
import uuid
from datetime import UTC, datetime, timedelta, timezone
from itertools import pairwise

import pytest
from django.db import connection, models

from tests import build
from therapy.audit import services as audit
from therapy.audit.digests import digest_of
from therapy.audit.models import AuditEvent, ListedChild, TrailLength


def test_changes_and_views_form_a_chain_that_holds_no_names(signed_in, owner, child, visit):
    browser = signed_in(owner)
    browser.get(child.get_absolute_url())
    browser.get(f"{visit.session.get_absolute_url()}state/")
    browser.post(f"/clients/{child.pk}/edit/", {"given_name": "Renamed", "precautions": "Latex"})

    events = list(AuditEvent.objects.all())
    assert [(each.action, each.user) for each in events if each.client_id == child.pk][1:] == [
        ("session.start", owner),
        ("client.view", owner),
        ("session.view", owner),
        ("client.edit", owner),
    ]
    assert "precautions" in events[-1].detail["fields"]
    assert not any(word in str(each.detail) for each in events for word in ("Renamed", "Latex"))
    assert all(event.digest == event.compute_digest() for event in events)
    assert all(later.previous_digest == earlier.digest for earlier, later in pairwise(events))


def test_the_rule_of_the_digest_never_changes():
    event = AuditEvent(
        sequence=7,
        at=datetime(2026, 3, 2, 5, tzinfo=timezone(timedelta(hours=-5))),
        action="client.view",
        client_id=uuid.UUID(int=1),
        detail={"page": "é", "a": [1.5, 2.0, None]},
        previous_digest="ab",
    )
    written_out = (
        '[7,"2026-03-02T10:00:00.000000+00:00",null,"client.view",'
        '"00000000-0000-0000-0000-000000000001","",{"a":[1.5,2,null],"page":"\\u00e9"},"ab"]'
    )
    assert event.compute_digest() == hashlib.sha256(written_out.encode()).hexdigest()


def test_a_digest_survives_the_database(db):
    numbers = [1e16, 1.5e300, -0.0, 3.0, 1e-7, 0.1 + 0.2, 2**70]
    audit.record(None, "test.values", b=numbers, a={"10": "😀", "9": (1,)}, on=datetime.now(UTC))
    stored = AuditEvent.objects.get()
    assert stored.digest == stored.compute_digest()
    assert digest_of([1.5]) != digest_of([1])


def test_an_event_costs_two_queries_and_so_does_a_list_seen_before(
    owner, child, django_assert_num_queries
):
    children = [child, *(build.child([owner], f"Child {number}") for number in range(5))]
    audit.record_list(owner, "caseload.view", children)
    with django_assert_num_queries(4):
        audit.record(owner, "client.view", child.pk)
        again = audit.record_list(owner, "caseload.view", reversed(children))
    listed = ListedChild.objects.values_list("listing", "client_id")
    assert sorted(listed) == sorted((again.listing, each.pk) for each in children)


@pytest.mark.parametrize("can_return", [True, False])
def test_removing_the_last_events_leaves_a_gap_for_good(db, monkeypatch, can_return):
    audit.record_each(None, "test.three", [(None, {})] * 3)
    audit.record(None, "test.fourth")
    models.QuerySet(AuditEvent).filter(sequence__gt=2).delete()
    with monkeypatch.context() as patch:
        patch.setattr(connection.features, "can_return_columns_from_insert", can_return)
        assert [audit.record(None, "test.later").sequence for _ in range(2)] == [5, 6]
    assert TrailLength.objects.get().events == 6


def test_what_a_page_asks_as_she_types_is_recorded_once_for_each_user(owner, assistant, child):
    for user in (owner, owner, assistant):
        audit.record_unless_recent(user, "client.view", child.pk)
    assert [each.user for each in AuditEvent.objects.filter(action="client.view")] == [
        owner,
        assistant,
    ]
