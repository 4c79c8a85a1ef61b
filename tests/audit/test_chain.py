from itertools import pairwise

from therapy.audit.models import AuditEvent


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


def test_an_altered_event_no_longer_matches_its_digest(child):
    event = AuditEvent.objects.get()
    event.action = "client.view"
    assert event.digest != event.compute_digest()
