"""A session as somebody sees it who did not run it."""

import uuid
from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from tests import build
from therapy.accounts import services
from therapy.notes.models import Signature
from therapy.notes.services import save_note
from therapy.sessions.models import Participant


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_an_assistant_is_offered_only_what_she_may_do(sign_in, owner, assistant, visit, goal):
    build.tap(visit, "success", goal=goal)
    page = sign_in(assistant)
    page.goto(visit.session.get_absolute_url())
    expect(page.get_by_text("What you log is marked as yours").first).to_be_visible()
    for name in ("End", "Pause"):
        expect(button(page, name)).to_be_hidden()
    for control in ("undo", "attendance"):
        expect(page.locator(f"[data-part={control}]").first).to_be_disabled()
    page.get_by_role("link", name="Note and results").tap()
    expect(page.get_by_label("Assessment")).not_to_be_editable()
    expect(button(page, "Change")).to_be_hidden()


def test_a_pause_that_is_no_longer_hers_is_refused_once(sign_in, owner, assistant, child):
    page = sign_in(owner)
    visit = build.running_visit(assistant, child)
    page.goto(visit.session.get_absolute_url())
    expect(button(page, "Pause")).to_be_visible()
    services.edit(member=assistant, supervisor=build.user("other"))
    button(page, "Pause").tap()
    expect(page.locator("#save-trouble")).to_contain_text("not yours to change")
    page.reload()
    expect(page.locator(".save-state")).to_have_text("Saved")
    expect(page.locator("#save-trouble")).to_be_hidden()


def test_a_successor_closes_a_session_from_today(sign_in, clinic, owner, assistant, child, goal):
    began = (timezone.now() - timedelta(hours=1)).replace(second=0, microsecond=0)
    visit, successor = build.running_visit(owner, child, began), build.user("successor")
    queued = {"participant_id": visit.pk, "text": "Tired.", "editor": str(uuid.uuid4())}
    save_note(user=assistant, **queued)
    child.care_team.add(successor)
    services.disable(member=owner)
    page = sign_in(successor)
    page.get_by_role("link", name="Enter the real end").tap()
    end = (began + timedelta(minutes=25)).astimezone(clinic.zone)
    page.locator("#real-end-sheet [name=end]").fill(f"{end:%H:%M}")
    page.locator("#real-end-sheet [type=submit]").tap()

    page.locator("[data-part=wrap-up] [data-part=attendance]").tap()
    page.get_by_role("button", name="remove this visit").tap()
    expect(page.locator("[data-part=cautions]")).to_contain_text("Removed by successor")
    button(page, "Bring it back").tap()
    button(page, "Add it to the note").tap()
    button(page, "Sign as successor").tap()
    expect(page.locator("[data-part=status]")).to_contain_text("in place of Test Therapist")
    assert Signature.objects.get().content["sections"]["assessment"] == "assistant wrote: Tired."
    assert Participant.objects.counted().get().minutes == 25


def test_a_tap_after_a_handover_is_shown_and_can_be_sent_again(her_tablet, owner, goal, visit):
    her_tablet.goto(f"/sessions/{visit.session_id}/")
    success = her_tablet.get_by_role("button", name="Success").first
    success.wait_for()
    visit.client.care_team.remove(owner)
    success.tap()
    her_tablet.wait_for_url("/")
    panel = her_tablet.locator("#save-trouble")
    expect(panel).to_contain_text("Not saved: Zoë: Success")
    expect(panel.get_by_text("ask an admin to put you back")).to_be_visible()
    visit.client.care_team.add(owner)
    panel.get_by_role("button", name="Try again").tap()
    expect(panel).to_be_hidden()
    her_tablet.goto(f"/sessions/{visit.session_id}/")
    expect(her_tablet.locator(".save-state").first).to_have_text("Saved")
    assert visit.results.get().successes == 1
