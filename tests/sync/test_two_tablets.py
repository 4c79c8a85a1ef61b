"""Entries from tablets that had no network, and from those who may not send them."""

import uuid
from datetime import timedelta

from django.utils import timezone

from therapy.audit.models import AuditEvent
from therapy.sessions.models import Participant


def entry(kind, minutes_ago=0, **fields):
    at = timezone.now() - timedelta(minutes=minutes_ago)
    return {"id": uuid.uuid4(), "type": kind, "at": int(at.timestamp() * 1000), **fields}


def send(browser, user, *entries):
    batch = {"user": user.pk, "sent_at": entry("")["at"], "entries": entries}
    return browser.post("/sync/", batch, "application/json", headers={"Accept": "application/json"})


def sitting(child, began, ended):
    session, seats = uuid.uuid4(), [{"id": uuid.uuid4(), "client": child.pk}]
    start = entry("start", began, session=session, participants=seats, offline=True)
    return start, entry("end", ended, session=session)


def test_one_sitting_on_two_tablets_counts_once_and_a_later_end_is_shown(owner, child, signed_in):
    browser = signed_in(owner)
    answers = [
        send(browser, owner, *sitting(child, 40, ended)).json()["answers"] for ended in (30, 29, 10)
    ]
    assert [[each["status"] for each in batch] for batch in answers] == [
        ["saved", "saved"],
        ["saved", "saved"],
        ["saved", "refused"],
    ]
    assert "Another tablet ended this session" in answers[2][1]["reason"]
    assert Participant.objects.get().minutes == 10


def test_an_entry_for_someone_elses_child_goes_in_the_trail(outsider, visit, signed_in):
    send(signed_in(outsider), outsider, entry("remove", participant=visit.pk))
    last = AuditEvent.objects.last()
    assert (last.action, last.user, last.client_id) == ("access.refused", outsider, visit.client_id)


def test_a_password_that_an_admin_knows_sends_nothing(owner, visit, signed_in):
    owner.must_change_password = True
    owner.save()
    assert send(signed_in(owner), owner, entry("remove", participant=visit.pk)).status_code == 403
    assert Participant.objects.get().voided_at is None
