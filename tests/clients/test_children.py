from datetime import date, timedelta

import pytest

from tests import build, queries
from therapy.clients.models import Client
from therapy.clients.services import set_archived


def search(browser, **fields):
    return [str(each) for each in browser.post("/clients/", fields).context["clients"]]


def test_only_a_name_is_needed_and_she_joins_the_team(signed_in, owner, assistant):
    assert signed_in(assistant).post("/clients/add/", {"given_name": "Ann"}).status_code == 403
    page = signed_in(owner).post("/clients/add/", {"given_name": "<b>Ann"}, follow=True)
    assert "<h1>&lt;b&gt;Ann</h1>" in page.text
    assert list(Client.objects.get().care_team.all()) == [owner]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"given_name": " "}, "Enter the child’s name."),
        ({"birth_date": "2999-01-01"}, "cannot be in the future"),
        ({"birth_date": "0217-01-01"}, "before 1900"),
        ({"external_id": "004512"}, "already has this ID"),
    ],
)
def test_a_bad_form_says_why_and_keeps_what_was_typed(signed_in, owner, child, fields, message):
    page = signed_in(owner).post("/clients/add/", {"given_name": "Ann", "school": "Kept", **fields})
    assert message in page.text
    assert 'value="Kept"' in page.text
    assert Client.objects.count() == 1


def test_search_ignores_accents_and_order_and_stays_in_her_caseload(
    signed_in, owner, outsider, child
):
    build.child([owner], "Łukasz", "Nguyễn", school="North")
    build.child([owner], "Luka", "Abara", school="South")
    build.child([outsider], "Lukas", "Hidden")
    browser = signed_in(owner)
    assert search(browser, words="luka") == ["Luka Abara", "Łukasz Nguyễn"]
    assert search(browser, words="Nguyen, Lukasz") == ["Łukasz Nguyễn"]
    assert search(browser, words="o’neil") == search(browser, words="4512") == ["Zoë O'Neil"]
    assert search(browser, school="South") == ["Luka Abara"]


def test_the_caseload_links_to_a_running_session(signed_in, owner, visit):
    assert f'href="{visit.session.get_absolute_url()}"' in signed_in(owner).get("/clients/").text


def test_an_archived_child_is_kept_and_can_be_restored(signed_in, owner, child):
    browser = signed_in(owner)
    set_archived(user=owner, client=child, archived=True)
    assert "Discharged on" in browser.get(child.get_absolute_url()).text
    assert (search(browser), search(browser, archived="on")) == ([], ["Zoë O'Neil"])
    browser.post(f"/clients/{child.pk}/restore/")
    assert search(browser) == ["Zoë O'Neil"]


def test_the_childs_page_shows_precautions_levels_charts_and_skills(
    signed_in, owner, child, clinic
):
    Client.objects.update(precautions="Latex allergy")
    goal = build.goal(owner, child, skills=[build.skill("manual-dexterity")])
    build.past_visit(
        owner, child, clinic.today() - timedelta(1), goal=goal, successes=39, trials=49
    )
    page = signed_in(owner).get(child.get_absolute_url()).text
    order = ["Latex allergy", "39/49 (79.6%)", "data:image/svg+xml", "Manual dexterity"]
    assert sorted(order, key=page.index) == order


def test_queries_do_not_grow_with_children_goals_or_sessions(signed_in, owner, child, clinic):
    def grow(number):
        goal = build.goal(owner, child, f"Goal {number}", skills=[build.skill("sorting")])
        day = clinic.today() - timedelta(number)
        build.past_visit(owner, child, day, goal=goal, successes=1, trials=2)
        build.goal(owner, build.child([owner], f"Child {number}"))

    browser, urls = signed_in(owner), ("/clients/", child.get_absolute_url())
    grow(1)
    before = [queries.count_of(browser.get, url) for url in urls]
    for number in range(2, 6):
        grow(number)
    assert [queries.count_of(browser.get, url) for url in urls] == before
    assert before[0] <= 7 and before[1] <= 12


def test_closed_goals_are_newest_first_and_the_earliest_are_a_tap_away(signed_in, owner, child):
    for month in range(1, 13):
        goal = build.goal(owner, child, f"Goal {month}")
        child.goals.filter(pk=goal.pk).update(state="met", closed_on=date(2025, month, 2))

    def shown(query):
        page = signed_in(owner).get(child.get_absolute_url() + query)
        assert "Met and discontinued goals (12)" in page.text
        return [each.closed_on.month for each in page.context["closed_goals"]], page.text

    months, text = shown("")
    assert months == list(range(12, 2, -1)) and "?all-goals" in text
    months, text = shown("?all-goals")
    assert months == list(range(12, 0, -1)) and "Show the earlier ones" not in text
