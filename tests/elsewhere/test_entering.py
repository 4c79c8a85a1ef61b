import re
from datetime import date, timedelta
from html import unescape
from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import QuerySet

from tests import build
from tests.config.test_growth import steps_of
from tests.reports.week import making as week
from tests.schedule import plans
from therapy.audit.digests import digest_of
from therapy.audit.models import AuditEvent
from therapy.elsewhere.services import lately_ticked
from therapy.elsewhere.waiting import changed_visits, new_visits, reports_to_enter, tickable_visits
from therapy.notes.signing import add_addendum, cosign_note, sign_note, void_note
from therapy.reports.week.drafts import GoalWording, draft_for
from therapy.reports.week.outdated import records_of
from therapy.reports.week.services import confirm, withdraw
from therapy.schedule.handover import end_cover, hand_over
from therapy.sessions.models import Participant, Session
from therapy.sessions.visits import remove_visit, set_attendance


def signed(user, child, goal, day):
    visit = build.past_visit(user, child, date(2025, 3, day), goal=goal, successes=3, trials=5)
    return sign_note(user=user, participant_id=visit.pk)


def days(user):
    return sorted(each.date.day for each in (*changed_visits(user), *new_visits(user)))


def tick(browser, note, seen):
    url = f"/elsewhere/visits/{note.participant_id}/"
    return browser.post(url, {"seen": seen}, follow=True).text


def undo(browser, user):
    browser.post("/elsewhere/undo/", {"at": lately_ticked(user)[0].at.isoformat()})


def test_a_tick_lasts_until_an_addendum_or_a_void(owner, child, goal, signed_in):
    note, browser = signed(owner, child, goal, 4), signed_in(owner)
    void_note(user=owner, note=signed(owner, child, goal, 5), reason="Never entered")
    build.past_visit(owner, child, date(2025, 3, 6))
    assert days(owner) == [4]
    tick(browser, note, 0), tick(browser, note, 0)
    assert days(owner) == []
    assert AuditEvent.objects.filter(action="elsewhere.tick").count() == 1
    add_addendum(user=owner, note=note, text="Left hand.")
    stale = tick(browser, note, 0)
    assert "It has just changed" in stale
    assert "do not enter it twice" in stale
    tick(browser, note, 1)
    assert days(owner) == []
    void_note(user=owner, note=note, reason="Wrong child")
    assert "Withdraw it in the other system" in browser.get("/elsewhere/").text
    tick(browser, note, 2)
    assert days(owner) == []
    undo(browser, owner)
    assert days(owner) == [4]


def test_many_at_once_leaves_what_came_back_and_can_be_undone(owner, child, goal, signed_in):
    first, *_rest = (signed(owner, child, goal, day) for day in (3, 4, 5, 6))
    browser = signed_in(owner)
    tick(browser, first, 0)
    void_note(user=owner, note=first, reason="Wrong child")
    assert "Nothing was ticked" in browser.post("/elsewhere/many/", follow=True).text
    browser.post("/elsewhere/many/", {"day": "2025-03-05"})
    assert days(owner) == [3, 6]
    undo(browser, owner)
    assert days(owner) == [3, 4, 5, 6]


def test_whose_visits_wait(owner, assistant, outsider, child, goal, signed_in):
    child.care_team.add(outsider)
    note = signed(assistant, child, goal, 4)
    signed(outsider, child, goal, 5)
    assert days(owner) == days(assistant) == []
    cosign_note(user=owner, note=note)
    assert (days(owner), days(assistant), days(outsider)) == ([4], [4], [5])
    tick(signed_in(assistant), note, 0)
    child.care_team.remove(outsider)
    assert (days(owner), days(outsider)) == ([5], [])


def test_the_trail_takes_codes_only(owner, child, signed_in):
    signed_in(owner).post(f"/clients/{child.pk}/copied/?what=birth_date&record=Zoë O'Neil")
    event = AuditEvent.objects.get(action="client.copy")
    assert (event.client_id, event.detail) == (child.pk, {"what": "birth_date"})


def test_statements_in_her_districts_words(owner, signed_in):
    child, browser = week.seen_child(owner, "Anouk"), signed_in(owner)
    (goal,) = draft_for(child, week.START, week.END).goals
    said = GoalWording(paragraph="Helps Bastien Roux.", judgement="on_course", basis=goal.figures)
    version = week.finalized(owner, child, goals={goal.key: said})
    build.child([owner], "Bastien", "Roux")
    browser.post("/elsewhere/words/", {"on_course": "SP: Sufficient progress"})
    url = f"/elsewhere/reports/{version.pk}/"
    (statement,) = browser.get(url).context["statements"]
    assert statement.judgement == "SP: Sufficient progress"
    assert "3 of 5" in statement.text
    assert statement.text.endswith("Helps [another child].")

    browser.post(url, {"seen": 1})
    week.finalized(owner, child, edition="clinical")
    assert not reports_to_enter(owner)
    build.past_visit(owner, child, date(2025, 3, 5), goal=child.goals.get(), successes=1, trials=5)
    assert "data-record" not in browser.get(url).text
    withdraw(user=owner, report=version.report, reason="Wrong dates")
    assert [each.edition for each in reports_to_enter(owner)] == ["family", "clinical"]
    browser.post("/elsewhere/many/", {"day": week.END, "reports": "1"})
    assert [each.edition for each in reports_to_enter(owner)] == ["family"]


def test_a_statement_keeps_the_finalized_figures_when_the_report_still_stands(owner, signed_in):
    child, browser = week.seen_child(owner, "Anouk"), signed_in(owner)
    version = week.finalized(owner, child, edition="clinical")
    build.past_visit(owner, child, date(2025, 3, 5), goal=child.goals.get(), successes=1, trials=5)
    confirm(user=owner, report=version.report, seen=digest_of(records_of(version.report)))
    url = f"/elsewhere/reports/{version.pk}/"
    (statement,) = browser.get(url).context["statements"]
    assert "in one session" in statement.text
    assert statement.text in unescape(version.html)

    del version.wording["drafted"]  # as an earlier release stored it
    QuerySet(type(version)).update(wording=version.wording)
    page = browser.get(url)
    assert [each.text for each in page.context["statements"]] == [""]
    assert "take its figures from the report" in page.text


def test_a_missed_visit_waits_again_whenever_it_changes(owner, child, signed_in):
    missed, browser = plans.missed(owner, child, date(2025, 3, 4)), signed_in(owner)
    remove_visit(user=owner, participant_id=plans.missed(owner, child, date(2025, 3, 5)).pk)

    def enter(words):
        assert words in browser.get("/elsewhere/").text
        seen = tickable_visits(owner).get(pk=missed.pk).current
        browser.post(f"/elsewhere/visits/{missed.pk}/", {"seen": seen})
        assert days(owner) == []

    enter("A child’s own absence is owed")
    for reason in ("refused", "student_absent"):
        set_attendance(user=owner, participant_id=missed.pk, attendance=reason)
        enter("its attendance has changed")
    remove_visit(user=owner, participant_id=missed.pk)
    enter("Withdraw it in the other system")


def test_a_covering_colleagues_visits_are_hers_to_enter(owner, outsider, child, goal, clinic):
    hand_over(user=owner, member=owner, successor=outsider, clients=[child], until=clinic.today())
    signed(outsider, child, goal, 4)
    assert (days(owner), days(outsider)) == ([], [4])
    end_cover(user=owner, member=owner)
    assert (days(owner), days(outsider)) == ([4], [])


def test_a_days_missed_visits_are_in_order(owner, signed_in):
    names = ["Abe", "Bo", "Cy", "Di", "Ed"]
    for name in reversed(names):
        plans.missed(owner, build.child([owner], name, "Test"), date(2025, 3, 4), "school_closed")
    page = signed_in(owner).get("/elsewhere/").text
    assert sorted(names, key=lambda name: page.index(f"{name} Test")) == names


def test_she_opens_any_visit_of_the_page(owner, child, goal, signed_in):
    first, second = (signed(owner, child, goal, day).participant_id for day in (3, 4))
    browser = signed_in(owner)
    for asked, opened in [("", first), (second, second), ("nonsense", first)]:
        page = browser.get("/elsewhere/", {"open": asked}).text
        assert [pk for pk in (first, second) if f"record={pk}" in page] == [opened]


def test_a_tick_opens_the_next_visit_and_a_refused_one_stays_open(owner, child, goal, signed_in):
    _passed_over, second, third = (signed(owner, child, goal, n).participant_id for n in (3, 4, 5))
    browser = signed_in(owner)
    page = browser.get("/elsewhere/", {"open": second}).text
    url = re.search(r'action="(/elsewhere/visits/[^"]+)"', page)[1]
    seen = re.search(r'name="seen" value="([^"]*)"', page)[1]
    assert browser.post(url, {"seen": "stale"}, follow=True).context["opened"].pk == second
    assert browser.post(url, {"seen": seen}, follow=True).context["opened"].pk == third


def miss_days(user, child, start, count):
    days = [start + timedelta(number) for number in range(count)]
    sessions = Session.objects.bulk_create(Session(therapist=user, date=day) for day in days)
    Participant.objects.bulk_create(
        Participant(session=each, date=each.date, client=child, attendance="refused")
        for each in sessions
    )


def test_every_visit_of_a_long_wait_has_its_page(owner, child, signed_in):
    start, browser = date(2024, 1, 1), signed_in(owner)
    miss_days(owner, child, start, 230)
    for number, first, count, counted in [
        (1, 0, 20, "200+"),
        (3, 40, 20, "230"),
        (99, 220, 10, "230"),
    ]:
        page = browser.get("/elsewhere/", {"page": number})
        days = [(visit.date - start).days for visit, _times in page.context["visits"]]
        assert days == list(range(first, first + count))
        assert f'<span class="tag">{counted}</span>' in page.text


@pytest.mark.sqlite_only
def test_the_first_page_does_not_read_a_long_wait(owner, child, signed_in):
    other, browser = build.child([owner], "Bo"), signed_in(owner)
    miss_days(owner, child, date(2020, 1, 1), 200)
    miss_days(owner, other, date(2021, 1, 1), 200)
    before = steps_of(lambda: browser.get("/elsewhere/"))
    miss_days(owner, other, date(2022, 1, 1), 500)
    assert steps_of(lambda: browser.get("/elsewhere/")) - before < 500


def test_an_upgrade_keeps_what_was_ticked(owner, child, goal, signed_in):
    note, _waiting = (signed(owner, child, goal, day) for day in (3, 4))
    browser = signed_in(owner)
    tick(browser, note, 0)
    add_addendum(user=owner, note=note, text="Left hand.")
    tick(browser, note, 1)
    Participant.objects.update(entered_as=None)
    import_module("therapy.migrations.0042_pages_that_do_not_grow").copy_latest_ticks(apps, None)
    assert days(owner) == [4]
