"""Two people, or two tabs, on one edit form."""

from datetime import timedelta
from functools import partial

import pytest
from django.db import connection
from django.urls import resolve, reverse

from tests import build
from tests.config.access_rules import RULES
from tests.config.routes import routes
from tests.reports.week import making as week
from tests.saving.pages import form_on, forms_on
from tests.saving.test_additions import ADDITIONS
from tests.schedule import plans
from tests.sync.test_endpoint import entry, now, post
from tests.threads import at_once
from therapy.clients.models import Client
from therapy.imports.problems import PlanChanged
from therapy.imports.roster.plan import plan_import
from therapy.imports.roster.services import import_roster
from therapy.imports.roster.sheet import read_sheet
from therapy.reports.models import ReportVersion
from therapy.saving import edits

# A field with two new values, and another field with one.
EDITS = {
    "client-edit": ("precautions", "Peanuts\r\nLatex", "Seizures", "grade", "4"),
    "goal-edit": ("target_accuracy", "90", "70", "title", "Deals twenty"),
    "assessment": ("scores", "5", "6", "test", "Pinch"),
    "mandate-edit": ("minutes", "45", "60", "per", "month"),
    "time-edit": ("minutes", "50", "60", "kind", "travel"),
    "slot-change": ("time", "13:00", "14:00", "place", "Gym"),
    "occurrence": ("minutes", "45", "20", "place", "Gym"),
    "user": ("credentials", "OTD", "COTA", "role", "admin"),
    "account": ("full_name", "Ann Lee", "Ann Li", "credentials", "OTD"),
    "clinic-settings": ("name", "North", "South", "idle_minutes", "30"),
    "skill-edit": ("watch_for", "Grip\r\nPace", "Posture", "name", "Threading"),
    "activity-edit": ("label_1", "Holes", "Knots", "summary", "A board."),
    "play-access": ("scan_ms", "3000", "5000", "dots", "on"),
    "report-period-edit": ("name", "Spring", "Winter", "due_on", "2025-04-25"),
    "report-write": ("comment", "Keen.", "Tired.", "recommendation", "Go on."),
    "district-columns": ("heading_date", "Day", "When", "heading_minutes", "Length"),
    "district-words": ("on_course", "SP", "Progressing", "met", "Achieved"),
}
# Edit forms with a single field, tested below.
ONE_FIELD = {"present-levels", "mandate-end", "slot-end", "goal-baseline", "goal-state"}
# In goals/test_paste.py and reviews/.
_TESTED_ELSEWHERE = {"goal-add", "goal-continue"}
UNGUARDED = {
    "it stores nothing": """caseload clinic audit-check audit-children export export-child
        services backup-download backup-sheet login login-code""",
    "it sets a secret, which no page shows": """account choose-password choose-pin authenticator
        authenticator-set-up""",
    "it sends what each box showed": "user-caseload",
    "it sends the deadline that it showed": "client-review client-reevaluation",
    "it does one named thing, once": """client-discharge school-year backup-place
        user-handover child-erase first-run play-setup note
        occurrence-missed schedule-plan session-imported clinic-settings""",
    "its preview is checked again": "roster-import goals-import results-import calendar-year",
}


def opened(browser, url):
    return form_on(browser.get(url))


@pytest.fixture
def edit_address(address, records, child):
    slot = records["slot_id"]
    day = slot.starts_on + timedelta(7)  # today's has begun

    def find(name):
        if name == "slot-change":
            return reverse(name, args=[slot.series], query={"day": day})
        if name in ("occurrence", "occurrence-cancel"):
            return reverse(name, args=[slot.pk, day])
        return week.address(child) + "&correct=1" if name == "report-write" else address(name)

    return find


def test_every_form_that_she_can_fill_in_is_guarded(signed_in, owner, admin, edit_address):
    """A new form takes `edits.is_valid` or `add_once`, and a row in EDITS or ADDITIONS."""
    guards = {"shown_values": set(), "form_id": set()}
    bare = set()
    browsers = {True: signed_in(owner), False: signed_in(admin)}
    for route in routes():
        if not ((route.name, "POST") in RULES and (rule := RULES.get((route.name, "GET")))):
            continue
        page = browsers[rule.owner is None].get(edit_address(route.name))
        for form in forms_on(page) if "html" in page.get("Content-Type", "") else ():
            name = resolve(form.action.partition("?")[0]).url_name
            found = [guards[each] for each in guards if each in form.data]
            if form.typed and name != "play-leave":
                (found or [bare])[0].add(name)
    assert guards["shown_values"] == EDITS.keys() | ONE_FIELD
    assert guards["form_id"] == ADDITIONS.keys() | _TESTED_ELSEWHERE
    assert bare - set(" ".join(UNGUARDED.values()).split()) == set()


@pytest.mark.parametrize("name", EDITS)
def test_a_save_changes_only_what_she_changed(name, browser_for, edit_address, monkeypatch):
    field, first, second, other, value = EDITS[name]
    browser, url = browser_for(name), edit_address(name)
    one, two, three = (opened(browser, url) for _ in range(3))
    depths, merge, outside = [], edits._merge, len(connection.atomic_blocks)
    monkeypatch.setattr(
        edits, "_merge", lambda *each: depths.append(len(connection.atomic_blocks)) or merge(*each)
    )

    def stored():
        data = opened(browser, url).data
        return data[field], data[other]

    assert one.send(browser, **{field: first}).status_code == 302
    assert two.send(browser, **{other: value}).status_code == 302
    assert stored() == ([first], [value])
    assert min(depths) > outside, "the check and the write are not in one transaction"

    asked = three.send(browser, **{field: second})
    assert "Saved meanwhile" in asked.text
    unanswered = form_on(asked).send(browser)
    assert "Saved meanwhile" in unanswered.text
    assert stored() == ([first], [value])
    choosing = form_on(unanswered)
    for whose, kept in (("theirs", first), ("hers", second)):
        choice = {f"keep-{field}": choosing.choice(field, whose)}
        assert choosing.send(browser, **choice).status_code == 302
        assert stored() == ([kept], [value])


def test_she_sees_both_values_as_text_and_a_third_save_is_asked_about_again(
    signed_in, owner, child
):
    browser, url = signed_in(owner), reverse("client-edit", args=[child.pk])
    hers = opened(browser, url)
    opened(browser, url).send(browser, precautions="<b>Nuts</b>", dominant_hand="left")
    asked = hers.send(browser, precautions="Latex", dominant_hand="unsettled")
    for words in ("&lt;b&gt;Nuts&lt;/b&gt;", "Latex", "Left", "Not established"):
        assert f'dir="auto">{words}</span>' in asked.text
    opened(browser, url).send(browser, precautions="Nuts, bees")
    form = form_on(asked)
    choices = {
        f"keep-{each}": form.choice(each, "hers") for each in ("precautions", "dominant_hand")
    }
    assert "Nuts, bees" in form.send(browser, **choices).text
    assert Client.objects.get().precautions == "Nuts, bees"


def test_a_mistake_on_her_page_does_not_bring_the_old_value_back(signed_in, owner, child):
    browser, url = signed_in(owner), reverse("client-edit", args=[child.pk])
    hers = opened(browser, url)
    opened(browser, url).send(browser, precautions="Nuts")
    refused = form_on(hers.send(browser, grade="4", birth_date="junk"))
    opened(browser, url).send(browser, teacher="Ms. Ito")
    refused.send(browser, birth_date="2017-03-04")
    assert Client.objects.values_list("precautions", "teacher", "grade").get() == (
        "Nuts",
        "Ms. Ito",
        "4",
    )


def test_saves_at_one_moment_all_stand(transactional_db, signed_in, owner, child):
    url = reverse("client-edit", args=[child.pk])
    names = ("precautions", "grade", "teacher", "school")
    pages = [(name, browser := signed_in(owner), opened(browser, url)) for name in names]
    at_once(lambda each: each[2].send(each[1], **{each[0]: each[0]}), pages)
    assert Client.objects.values_list(*names).get() == names


def test_a_suggested_last_day_does_not_replace_one_set_meanwhile(browser_for, address, records):
    browser, mandate = browser_for("mandate-end"), records["mandate_id"]
    one, two = (opened(browser, address("mandate-end")) for _ in range(2))
    one.send(browser, stopped_on="2026-04-01")
    assert "Saved meanwhile" in two.send(browser).text
    mandate.refresh_from_db()
    assert str(mandate.stopped_on) == "2026-04-01"


def test_minutes_and_seconds_are_one_value(signed_in, owner, child):
    goal = build.goal(owner, child, measure="duration")
    browser, url = signed_in(owner), reverse("goal-edit", args=[child.pk, goal.pk])
    one, two, three = (opened(browser, url) for _ in range(3))
    one.send(browser, target_duration_0="2")
    assert two.send(browser, title="Sits").status_code == 302
    asked = three.send(browser, target_duration_1="5").text
    assert ">02:20<" in asked and ">01:05<" in asked
    assert goal.criteria.get().threshold == 140


def test_two_baselines_are_compared(signed_in, owner, child, goal):
    days = (week.START, week.END)
    visits = [build.past_visit(owner, child, day, goal=goal, successes=1, trials=5) for day in days]
    browser = signed_in(owner)
    one, two = (opened(browser, goal.get_absolute_url()) for _ in range(2))
    one.send(browser, through=visits[1].pk)
    assert "Saved meanwhile" in two.send(browser, through=visits[0].pk).text
    assert goal.baseline_marks.count() == 2


def test_a_goal_closed_as_met_is_not_discontinued_from_an_old_page(signed_in, owner, child, goal):
    browser, url = signed_in(owner), reverse("goal-state", args=[child.pk, goal.pk])
    browser.post(url, {"state": "met"})
    assert "Meanwhile" in browser.post(url, {"state": "discontinued"}, follow=True).text
    goal.refresh_from_db()
    assert goal.state == "met"


def test_a_move_does_not_undo_a_cancellation(browser_for, edit_address):
    browser = browser_for("occurrence")
    hers = opened(browser, edit_address("occurrence"))
    browser.post(edit_address("occurrence-cancel"))
    assert "Meanwhile this one was canceled" in hers.send(browser, place="Gym").text


def test_a_report_is_not_finalized_with_words_that_she_has_not_read(signed_in, owner, child, goal):
    build.past_visit(owner, child, week.START, goal=goal, successes=4, trials=5)
    browser = signed_in(owner)
    one, two = (opened(browser, week.address(child)) for _ in range(2))
    one.send(browser, comment="From the desk")
    judged = {f"judgement_{goal.pk}": "on_course", "action": "finalize"}
    page = browser.get(two.send(browser, **judged).url)
    assert "Read it again" in page.text and "From the desk" in page.text
    assert not ReportVersion.objects.exists()
    form_on(page).send(browser, action="finalize")
    assert ReportVersion.objects.count() == 1


def test_an_import_does_not_replace_a_value_that_its_preview_did_not_show(owner, child):
    sheet = read_sheet(
        b"Student ID,First name,Last name,Precautions\n004512,Zo\xc3\xab,O'Neil,Latex\n"
    )
    previewed = plan_import(sheet, user=owner).fingerprint
    confirm = partial(import_roster, user=owner, sheet=sheet, therapist=owner, previewed=previewed)
    Client.objects.update(precautions="Nuts")
    with pytest.raises(PlanChanged):
        confirm()
    Client.objects.update(precautions="", grade="4")
    confirm()
    assert Client.objects.values_list("precautions", "grade").get() == ("Latex", "4")


def test_two_admins_ticks_on_one_caseload_both_stand(signed_in, admin, outsider, owner, child):
    other = build.child([owner], "Omar", "Diaz")
    browser, url = signed_in(admin), reverse("user-caseload", args=[outsider.pk])
    one, two = (form_on(browser.get(url), "clients") for _ in range(2))
    one.send(browser, clients=[child.pk])
    two.send(browser, clients=[other.pk])
    assert set(outsider.clients.all()) == {child, other}


def test_two_tablets_on_a_sessions_details(signed_in, owner, visit):
    shown = {"service": "individual", "place": "", "is_practice": False}

    def send(**change):
        sent = entry("details", session=str(visit.session_id), shown=shown, **shown | change)
        batch = {"user": str(owner.pk), "sent_at": now(), "entries": [sent]}
        return post(signed_in(owner), batch).json()["answers"][0]

    assert send(place="Gym")["status"] == send(service="group")["status"] == "saved"
    reason = send(place="Library")["reason"]
    assert "“Gym”" in reason and "“Library”" in reason
    visit.session.refresh_from_db()
    assert (visit.session.place, visit.session.service) == ("Gym", "group")


@pytest.fixture
def series(monkeypatch, signed_in, owner, child):
    """Two tabs on one weekly session, which began two weeks ago."""
    plans.set_clock(monkeypatch)
    slot = plans.slot(owner, [child], plans.TODAY - timedelta(14))
    browser, url = signed_in(owner), reverse("slot-change", args=[slot.series])
    return browser, opened(browser, url), opened(browser, url)


def weeks(owner):
    found = plans.planned(owner, plans.TODAY, plans.TODAY + timedelta(21))
    return [(each.time.hour, each.place) for each in found]


def test_a_change_of_a_series_sent_twice_makes_one(series, owner):
    browser, one, two = series
    for form in (one, one, two):
        assert form.send(browser, time="13:00").status_code == 302
    assert weeks(owner) == [(13, "")] * 4


def test_a_change_never_runs_alongside_a_later_one(series, owner):
    browser, one, two = series
    one.send(browser, time="13:00", starts_on=plans.TODAY + timedelta(14))
    assert "already changes" in two.send(browser, place="Gym").text
    two.send(browser, place="Gym", ends_on=plans.TODAY + timedelta(13))
    assert weeks(owner) == [(9, "Gym"), (9, "Gym"), (13, ""), (13, "")]


def test_a_change_brought_forward_does_not_run_alongside_the_earlier_part(series, owner):
    browser, one, _two = series
    later = plans.TODAY + timedelta(14)
    one.send(browser, time="13:00", starts_on=later)
    opened(browser, f"{one.action}?day={later}").send(browser, starts_on=later - timedelta(7))
    assert weeks(owner) == [(9, ""), (13, ""), (13, ""), (13, "")]
