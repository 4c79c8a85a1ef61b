"""Back fetches a form afresh and the browser refills it, which only a real browser shows."""

from datetime import timedelta

from playwright.sync_api import expect

from tests import build
from tests.browser.checks import LANDSCAPE, PORTRAIT, check_page
from therapy.accounts.models import Clinic
from therapy.clients.models import Client
from therapy.sessions.models import Session


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).tap()


def save(page, **typed):
    page.wait_for_function("() => history.state")
    for name, value in typed.items():
        page.fill(f"[name={name}]", value)
    press(page, "Save")


def test_back_and_save_on_a_new_child(sign_in, owner):
    page = sign_in(owner)
    page.goto("/clients/add/")
    save(page, given_name="Maya", family_name="Lee")
    page.go_back()
    expect(page.locator("[name=given_name]")).to_have_value("Maya")
    save(page)
    expect(page.get_by_text("saved already")).to_be_visible()
    page.go_back()
    save(page, given_name="Omar", family_name="Diaz")
    page.go_back()
    save(page, grade="4")
    check_page(page, "added-already")
    press(page, "Correct the one I added")
    assert [*Client.objects.values_list("given_name", "grade")] == [("Omar", "4"), ("Maya", "")]


def test_back_does_not_put_her_old_words_over_a_newer_save(sign_in, owner, child):
    page = sign_in(owner)
    page.goto(f"/clients/{child.pk}/edit/")
    save(page, precautions="Latex")
    Client.objects.update(precautions="Latex\nPeanuts: has an auto-injector", teacher="Ms. Ito")
    page.go_back()
    expect(page.locator("[name=precautions]")).to_have_value("Latex")
    page.wait_for_function("""() => history.state.shown.includes('"precautions":""')""")
    save(page, grade="4")
    check_page(page, "changed-twice")
    page.get_by_label("Saved meanwhile").check()
    save(page)
    stored = Client.objects.values_list("precautions", "teacher", "grade").get()
    assert stored == ("Latex\nPeanuts: has an auto-injector", "Ms. Ito", "4")


def test_the_not_saved_notice_leaves_save_and_archive_free(her_tablet, child):
    page = her_tablet
    page.goto(f"/clients/{child.pk}/edit/")
    page.evaluate("""async () => {
        const { outbox } = await import("/static/sync/outbox.js");
        await outbox.ready;
        outbox.add({ type: "end", session: "00000000-0000-4000-8000-000000000000" }, "End");
    }""")
    expect(page.locator("#save-trouble")).to_contain_text("Not saved")
    check_page(page, "not-saved")
    for size in (PORTRAIT, LANDSCAPE):
        page.set_viewport_size(size)
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        notice = page.locator("#save-trouble").bounding_box()
        button = page.get_by_role("button", name="Save", exact=True).bounding_box()
        assert 0 <= notice["y"] < button["y"] - notice["height"]


def test_a_form_saved_with_no_network_keeps_what_she_typed(her_tablet, child):
    page = her_tablet
    page.goto(f"/clients/{child.pk}/edit/")
    page.get_by_label("Precautions").fill("Latex allergy")
    page.context.set_offline(True)
    page.wait_for_function("() => !navigator.onLine")
    page.get_by_role("button", name="Save", exact=True).tap()
    expect(page.get_by_text("this device has no network")).to_be_in_viewport()
    check_page(page, "no-network")
    page.context.set_offline(False)
    page.wait_for_function("() => navigator.onLine")
    press(page, "Save")
    assert Client.objects.get().precautions == "Latex allergy"


def test_a_sessions_place_changed_on_another_tablet_is_shown_beside_hers(her_tablet, owner, child):
    visit = build.past_visit(owner, child, Clinic.load().today() - timedelta(1))
    page = her_tablet
    page.goto(f"{visit.session.get_absolute_url()}#wrap-up")
    place = page.locator("[data-part=details] [name=place]")
    place.fill("Library")
    Session.objects.update(place="Gym", service="group")
    place.blur()
    expect(page.locator("[data-part=details]")).to_contain_text("Yours, “Library”, is not saved")
    expect(place).to_have_value("Gym")
    check_page(page, "details-changed-twice")
    place.fill("Library")
    place.blur()
    expect(page.locator("[data-part=details] [data-part=problem]")).to_be_hidden()
    assert Session.objects.values_list("place", "service").get() == ("Library", "group")
