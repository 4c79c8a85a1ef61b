from django.utils.html import escape

from therapy.catalog.guides import steps_of
from therapy.catalog.models import Activity, Skill


def test_every_rule_is_on_its_page_and_house_rules_are_marked(signed_in, assistant):
    browser = signed_in(assistant)
    listing = browser.get("/activities/").text
    for activity in Activity.objects.all():
        page = browser.get(activity.get_absolute_url()).text
        assert activity.get_absolute_url() in listing
        assert escape(activity.guide.get("notice", activity.name)) in page
        for rule in activity.guide["set_up"] + activity.guide["how_to_play"]:
            before = "House rule</span> " if rule.get("house_rule") else "<p>"
            assert before + escape(rule["text"]) in page


def test_a_skill_lists_its_activities(signed_in, assistant):
    page = signed_in(assistant).get(Skill.objects.get(slug="sorting").get_absolute_url()).text
    assert Activity.objects.get(slug="sort").get_absolute_url() in page
    assert Activity.objects.get(slug="deal").get_absolute_url() not in page


def test_how_snap_ends_is_not_filed_under_false_calls(clinic):
    steps = steps_of(Activity.objects.get(slug="snap").guide["how_to_play"])
    (false_call,) = (step for step in steps if "there is no match" in step.text)
    assert len(false_call.house_rules) == 1
    assert steps[-1].text.startswith("End the game")
