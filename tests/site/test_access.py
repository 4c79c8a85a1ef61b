"""Walks every route, so that a new one cannot forget who may use it."""

import re
import uuid

import pytest
from django.test import Client as Browser
from django.urls import URLResolver, get_resolver

from tests import build
from tests.reports.week import making as week
from tests.schedule import plans
from therapy.play.services import start_game

PUBLIC = {"healthz", "setup/", "accounts/login/", "play/lock/"}
# Ids that say nothing about a child.
CATALOG = {"activity_id", "skill_id", "entry_id"}


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern)


def fill(route, values):
    invented = {"uuid": uuid.uuid4(), "day": plans.TODAY}
    return "/" + re.sub(
        r"<(\w+):(\w+)>", lambda found: str(values.get(found[2], invented.get(found[1], 1))), route
    )


@pytest.fixture
def hers(owner, child, goal, visit):
    """The id of one of the owner's records for each name that a route uses."""
    sort = build.activity("sort")
    return {
        "client_id": child.pk,
        "goal_id": goal.pk,
        "session_id": visit.session_id,
        "participant_id": visit.pk,
        "activity_id": sort.pk,
        "slot_id": plans.slot(owner, [child]).pk,
        "period_id": week.period(owner).pk,
        "version_id": week.finalized(owner, child).pk,
        "mandate_id": plans.mandate(owner, child).pk,
        "game_id": start_game(
            user=owner, activity=sort, players=[visit], settings={}, at=visit.started_at
        ).pk,
    }


def test_everything_but_signing_in_needs_a_sign_in(hers):
    for route in set(routes()) - PUBLIC:
        for method in ("get", "post"):
            response = getattr(Browser(), method)(fill(route, hers))
            assert response.status_code == 302, route
            assert response.url.startswith("/accounts/login/?next="), route


@pytest.mark.parametrize("stranger", ["outsider", "admin"])
def test_a_child_outside_her_care_looks_like_one_who_does_not_exist(
    stranger, request, signed_in, hers
):
    browser = signed_in(request.getfixturevalue(stranger))
    of_a_child = [
        route for route in routes() if any(name in route for name in hers.keys() - CATALOG)
    ]
    assert len(of_a_child) > 30
    for route in of_a_child:
        statuses = set()
        for method in ("get", "post"):
            real, invented = (getattr(browser, method)(fill(route, ids)) for ids in (hers, {}))
            assert (real.status_code, real.text) == (invented.status_code, invented.text), route
            statuses.add(real.status_code)
        assert statuses - {405} == {404}, route


def test_no_list_shows_her_another_users_child(signed_in, outsider, hers):
    build.child([outsider], "Own")
    browser = signed_in(outsider)
    for route in (route for route in routes() if "<" not in route):
        assert "Zoë".encode() not in browser.get(f"/{route}").content, route


def test_every_answer_is_no_store_under_a_strict_policy(signed_in, owner, hers):
    browser = signed_in(owner)
    for route in routes():
        response = browser.get(fill(route, hers))
        assert "no-store" in response["Cache-Control"], route
        policy = response["Content-Security-Policy"]
        assert "default-src 'none'" in policy, route
        assert "unsafe" not in policy, route
