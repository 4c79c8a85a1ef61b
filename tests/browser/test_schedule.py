import re
from datetime import date, datetime, time, timedelta
from itertools import product

import pytest
from django.db import transaction
from django.utils import timezone
from playwright.sync_api import expect

from tests import build
from tests.browser.checks import PAGE_BUDGET, arrived, check_page, cold_bytes
from tests.browser.logging_taps import pick, wait_until_saved
from tests.schedule import plans
from tests.schedule.plans import march
from therapy.schedule.days_off import add_closure
from therapy.schedule.minutes import delivered_and_owed
from therapy.sessions.models import Participant
from therapy.sessions.services import enter_session

GIVEN = ["Amara", "Ben", "Christopher", "Dalia", "Eli", "Farah", "Łukasz", "Mei", "Noor", "Theo"]
FAMILY = ["Abernathy-Cole", "Diaz", "Kowalski", "Nguyễn", "Okafor"]


@pytest.fixture
def full_week(tablet, owner):
    """Fifty fictional children in seven sessions a day, part of the way through Wednesday."""
    with transaction.atomic():
        children = [
            build.child([owner], given, family, school="Maple" if number % 2 else "Riverside")
            for number, (family, given) in enumerate(product(FAMILY, GIVEN))
        ]
        for child, days in zip(children[::9], (-3, 6, 12, 20, 26, 28), strict=True):
            child.review_on = plans.TODAY + timedelta(days)
            child.save()
        waiting = iter(children)
        for day, (hour, size) in product(range(16, 21), enumerate((1, 1, 3, 1, 1, 2, 1), start=8)):
            group = [next(waiting) for _seat in range(size)]
            place = "Therapy room" if size > 1 else ""
            slot = plans.slot(owner, group, march(day), time(hour), place=place)
            for child in group:
                plans.mandate(owner, child, starts_on=march(16), service=slot.service)
            start = datetime.combine(march(day), time(hour), plans.ZONE)
            if (day, hour) in ((16, 9), (18, 9)):
                plans.missed(owner, group[0], march(day))
            elif (day, hour) < (18, 10) and (day, hour) != (17, 13):
                end = start + timedelta(minutes=30)
                enter_session(user=owner, clients=group, started_at=start, ended_at=end)
        plans.mandate(owner, children[2], starts_on=march(9))
        plans.missed(owner, children[2], march(10), "provider_absent")
        plans.slot(owner, [children[0]], march(19), time(9, 15), repeat=0)
        add_closure(user=owner, starts_on=march(20), school="Maple", reason="Staff day")
        build.running_visit(owner, children[5], timezone.now() - timedelta(minutes=12))


def check(page, name):
    assert cold_bytes(page) <= PAGE_BUDGET, name
    check_page(page, name)


def tap(page, role, name):
    page.get_by_role(role, name=name).first.tap()
    arrived(page)


def test_every_page_with_fifty_children(full_week, owner, sign_in):
    page = sign_in(owner)
    check(page, "today")
    page.locator(".missed summary").first.tap()
    tap_to_open = page.locator("summary", has_text=re.compile("more|any child"))
    for summary in tap_to_open.all():
        summary.tap()
    check_page(page, "today-opened")
    tap(page, "link", "Delivered against owed")
    check(page, "minutes")
    tap(page, "link", "Christopher Abernathy-Cole")
    check(page, "mandates")
    for link, name in (("Correct", "mandate-form"), (re.compile("^End$"), "mandate-end")):
        tap(page, "link", link)
        check(page, name)
        tap(page, "link", "Cancel")
    tap(page, "link", "Schedule")
    check(page, "week")
    tap(page, "link", "School calendar")
    check(page, "closures")
    tap(page, "link", "Schedule")
    page.locator("[aria-current=date] .entry").nth(2).tap()
    page.wait_for_url(re.compile("2026-03-18"))
    check(page, "occurrence")
    for link, name in (("End the series", "slot-end"), ("Change the series", "slot-form")):
        tap(page, "link", link)
        check(page, name)
        page.go_back()


def test_from_an_empty_schedule_to_a_running_group(tablet, owner, sign_in):
    page = sign_in(owner)
    check(page, "today-empty")
    for given in ("Amara", "Ben", "Łukasz", "Mei"):
        build.child([owner], given, "Test")
    check(page, "today-unplanned")
    tap(page, "link", "Plan your week")
    tap(page, "link", "Add a weekly session")
    page.get_by_label("Time").fill("11:00")
    page.get_by_label("Amara").tap()
    page.get_by_label("Ben").tap()
    page.get_by_label("Find a child").fill("luk")
    expect(page.get_by_label("Mei")).to_be_hidden()
    page.get_by_label("Łukasz").tap()
    expect(page.get_by_text("Chosen: Amara Test, Ben Test, Łukasz Test")).to_be_visible()
    tap(page, "button", "Save")
    tap(page, "link", re.compile("^Today$"))

    tap(page, "button", "Absent Amara")
    tap(page, "button", "Undo Amara")
    expect(page.get_by_role("button", name="Absent Amara")).to_be_visible()
    page.locator(".seat", has_text="Ben").locator("summary").tap()
    tap(page, "button", "Student unavailable")
    expect(page.get_by_role("button", name="Undo Ben")).to_be_visible()
    tap(page, "button", "Start Amara Test, Łukasz Test")
    page.wait_for_url(re.compile("/sessions/"))

    visits = Participant.objects.counted().filter(planned_on__isnull=False)
    assert set(visits.values_list("client__given_name", "attendance", "session__service")) == {
        ("Amara", "delivered", "group"),
        ("Ben", "student_unavailable", "group"),
        ("Łukasz", "delivered", "group"),
    }
    page.goto("/")
    expect(page.get_by_role("link", name="Play on screen")).to_be_visible()


def test_moving_canceling_and_undoing_one_session(tablet, owner, child, sign_in):
    page = sign_in(owner)
    tap(page, "link", "Schedule")
    tap(page, "link", "Add just one")
    check(page, "slot-once")
    page.get_by_label("Date").fill("2026-03-19")
    page.get_by_label("Time").fill("09:00")
    page.get_by_label("Zoë").tap()
    tap(page, "button", "Save")
    tap(page, "link", "Zoë")
    page.get_by_label("Date").fill("2026-03-21")
    tap(page, "button", "Move it")
    expect(page.locator(".day", has_text="Sat 21")).to_contain_text("Moved")
    tap(page, "link", "Zoë")
    tap(page, "button", "Cancel this one")
    expect(page.get_by_text("This one is canceled")).to_be_visible()
    tap(page, "button", "Undo")
    expect(page.get_by_text("Moved from Thursday, March 19")).to_be_visible()
    tap(page, "button", "Undo")
    expect(page.get_by_role("heading", name="Thursday, March 19")).to_be_visible()


def test_catching_up_on_a_late_entry_and_a_make_up(tablet, owner, child, sign_in):
    plans.slot(owner, [child], march(10), minutes=25)
    plans.mandate(owner, child, starts_on=date(2026, 3, 9))
    page = sign_in(owner)
    page.locator(".planned", has_text="Mar 10").get_by_role("button", name="Absent").tap()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    tap(page, "link", "Enter it")
    page.locator("main [type=submit]").first.tap()
    page.wait_for_url(re.compile("/sessions/[0-9a-f-]{36}/"))
    assert delivered_and_owed(child, march(16), march(22))[0].delivered == 25

    page.goto("/")
    expect(page.get_by_text("nothing recorded")).to_be_hidden()
    tap(page, "button", "Make up")
    page.wait_for_url(re.compile("/sessions/"))
    assert Participant.objects.running().get().makes_up.session.date == march(10)

    attendance = page.locator("[data-part=attendance]:visible")
    for choice, shown in [("Student absent", "Student absent"), ("Delivered", "Make-up for")]:
        attendance.tap()
        pick(page, choice)
        expect(attendance).to_contain_text(shown)
        wait_until_saved(page)
    assert Participant.objects.running().get().makes_up.session.date == march(10)
