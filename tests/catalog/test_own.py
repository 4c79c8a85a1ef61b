import pytest
from django.urls import reverse

from tests import build
from tests.saving.pages import own_form
from therapy.audit.models import AuditEvent
from therapy.catalog import services
from therapy.catalog.models import Activity, Skill
from therapy.catalog.services import load_seeds


@pytest.fixture
def scissors(owner):
    return services.save_skill(user=owner, name="Scissors")


def test_her_activity_logs_and_keeps_its_history_through_edits(signed_in, owner, scissors, visit):
    browser = signed_in(owner)
    typed = {"name": "Cutting", "skills": [scissors.pk], "label_2": "Cuts", "type_2": "count"}
    browser.post(reverse("activity-add"), {**typed, "label_1": "On the line"})
    activity = Activity.objects.get(name="Cutting")
    key = activity.counters[1]["key"]
    build.tap(visit, "count", activity=activity, counter=key)

    browser.post(reverse("activity-edit", args=[activity.pk]), {**typed, "label_2": "Snips"})
    load_seeds()
    activity.refresh_from_db()
    assert [(each["key"], each["label"]) for each in activity.counters] == [(key, "Snips")]
    assert (visit.results.get().label, list(activity.skills.all())) == ("Cuts", [scissors])

    browser.post(reverse("activity-retire", args=[activity.pk]))
    assert activity not in Activity.objects.in_use()
    assert "Retired" in browser.get(activity.get_absolute_url()).text
    browser.post(reverse("activity-restore", args=[activity.pk]))
    assert activity in Activity.objects.in_use()
    actions = AuditEvent.objects.filter(action__startswith="activity.")
    assert [each.action[9:] for each in actions] == ["add", "edit", "retire", "restore"]


def test_mistakes_are_named_and_store_nothing(signed_in, owner, scissors):
    browser, before = signed_in(owner), (Skill.objects.count(), Activity.objects.count())
    page = browser.post(reverse("skill-add"), {"name": "SCISSORS", "description": "Kept"})
    assert "“Scissors” is already in the list." in page.text and "Kept" in page.text
    page = browser.post(reverse("activity-add"), {"name": "A", "label_1": "x", "label_3": "X"})
    assert set(page.context["form"].errors) == {"skills", "label_3"}
    assert (Skill.objects.count(), Activity.objects.count()) == before


def test_only_the_author_or_an_admin_changes_an_entry(
    signed_in, owner, assistant, outsider, admin, scissors
):
    def status(user, name, skill):
        return signed_in(user).post(reverse(name, args=[skill.pk]), {"name": "New"}).status_code

    for name in ("skill-edit", "skill-retire"):
        found = [status(user, name, scissors) for user in (assistant, outsider, owner, admin)]
        assert found == [403, 403, 302, 302]
        assert status(admin, name, build.skill("sorting")) == 403
    assert signed_in(assistant).get(reverse("skill-add")).status_code == 403
    assert "New" in signed_in(outsider).get(scissors.get_absolute_url()).text


def test_a_retired_skill_stays_on_the_goals_that_have_it(signed_in, owner, child, scissors):
    goal = build.goal(owner, child, skills=[scissors])
    services.set_retired(user=owner, entry=scissors, retired=True)
    browser = signed_in(owner)
    assert "Scissors" in browser.get(reverse("goal-edit", args=[child.pk, goal.pk])).text
    assert "Scissors" not in browser.get(reverse("goal-build", args=[child.pk])).text


def test_what_the_clinic_shares_cannot_hold_her_childs_full_name(
    signed_in, owner, outsider, child, scissors
):
    build.child([outsider], "Bastien", "Roux").care_team.add(colleague := build.user("colleague"))
    child.care_team.add(colleague)
    browser, typed = signed_in(owner), {"name": "Pegs", "description": f"Made for {child}"}
    for url in (reverse("skill-add"), reverse("skill-edit", args=[scissors.pk])):
        page = browser.post(url, typed).text
        assert "is a child’s name" in page and "Made for" in page
    assert not Skill.objects.filter(name="Pegs").exists()
    # A refusal would tell her of a child whom she may not see.
    browser.post(reverse("skill-add"), typed | {"description": "Bastien Roux"})
    assert Skill.objects.filter(name="Pegs").exists()
    # So would a question that is asked of every Bastien but that one.
    build.child([owner], "Bastien", "Oyelaran")
    for name in ("Bastien Roux", "Bastien Petit"):
        assert "Keep “Bastien”" in browser.post(reverse("skill-add"), {"name": name}).text


def test_a_first_name_is_shared_only_if_she_says_that_it_is_no_child(signed_in, owner):
    build.child([owner], "Elmo")
    build.child([owner], "Will")
    browser, skill = signed_in(owner), build.Skill.objects.first()
    typed = {"name": "Elmo pegs", "summary": "They will turn.", "skills": [skill.pk]}
    for url in (reverse("skill-add"), reverse("activity-add")):
        page = browser.post(url, typed).text
        assert page.count("“Elmo” is a child’s name") == 1 and "Keep “Elmo”, which" in page
        assert browser.post(url, typed | {"names_checked": "on"}).status_code == 302


def test_keeping_a_first_name_overwrites_nobody_elses_change(signed_in, owner, scissors):
    build.child([owner], "Elmo")
    browser = signed_in(owner)
    form = own_form(browser, reverse("skill-edit", args=[scissors.pk]))
    Skill.objects.filter(pk=scissors.pk).update(description="Changed meanwhile")
    form.send(browser, name="Elmo scissors", names_checked="on")
    scissors.refresh_from_db()
    assert (scissors.name, scissors.description) == ("Elmo scissors", "Changed meanwhile")
