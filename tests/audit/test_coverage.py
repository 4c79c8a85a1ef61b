"""Walks every route: a response that shows a child must leave an entry about that child."""

import ast
import html
import re
from copy import deepcopy
from datetime import timedelta
from functools import partial
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from django.utils import timezone

import therapy
from tests import build
from tests.audit.records import undone
from tests.config.routes import records_of, routes
from tests.jobs.fetching import downloaded
from tests.reports.week import making as week
from tests.schedule import plans
from therapy.audit.actions import WORDS, words_for
from therapy.audit.models import AuditEvent
from therapy.audit.queries import Search
from therapy.clients.services import set_archived
from therapy.sessions.services import start_session

PERIOD = {"start": week.START, "end": week.END}


def text_of(response):
    content = response.getvalue()
    if content.startswith(b"%PDF"):
        return week.text_of(content)
    if content.startswith(b"PK"):
        archive = ZipFile(BytesIO(content))
        return str([(name, archive.read(name)) for name in archive.namelist()])
    return html.unescape(content.decode(errors="replace"))


def unrecorded(browser, children, method, url, **request):
    """The children that one request showed, and those of them that it left no entry about."""
    cookies, last = deepcopy(browser.cookies), AuditEvent.objects.last().sequence
    with undone():
        text = text_of(getattr(browser, method)(url, **request))
        shown = [each for each in children if each.given_name in text]
        silent = [
            each.given_name
            for each in shown
            if not Search(client_id=each.pk).events().filter(sequence__gt=last).exists()
        ]
    browser.cookies = cookies
    return shown, silent


def test_no_response_shows_a_child_without_an_entry(signed_in, owner, admin, monkeypatch):
    # Otherwise an entry from a moment ago stands for a repeated request.
    monkeypatch.setattr("therapy.audit.services._RECENT", timedelta(0))
    child, peer, third = (week.seen_child(owner, name) for name in ("Anouk", "Bastien", "Corentin"))
    gone = build.child([owner], "Delphine")
    set_archived(user=owner, client=gone, archived=True)
    session = start_session(user=owner, clients=[child, peer], at=timezone.now())
    records = records_of(owner, child, child.goals.get(), session.participants.first())
    records["child-erase.child_id"] = gone
    plans.slot(owner, [third], session.date)
    week.judged(owner, third, start=week.START + timedelta(1))
    children, gaps, showing = (child, peer, third, gone), [], set()
    in_child_mode = signed_in(owner)
    lock_on(in_child_mode, records["game_id"])
    asks = (
        ("get", {"data": PERIOD}),
        ("post", {"query_params": PERIOD}),
        ("post", {"headers": {"HX-Request": "true"}, "data": {"task": "deal", "words": "a"}}),
    )
    for who, browser in (("owner", signed_in(owner)), ("admin", signed_in(admin))):
        for route in routes():
            for method, request in asks:
                if who == "admin" and not route.pattern.startswith("clinic/"):
                    continue
                shown, silent = unrecorded(browser, children, method, route.url(records), **request)
                showing.update([route.name] if shown else [])
                gaps += [f"{who} {method} {route.name}: {silent}"] if silent else []
    shown, silent = unrecorded(
        in_child_mode, children, "get", records["game_id"].get_absolute_url()
    )
    assert shown == [child]
    gaps += [f"child mode get play-board: {silent}"] if silent else []
    admins = signed_in(admin)
    admins.export = partial(downloaded, admins)
    assert unrecorded(admins, children, "export", "/clinic/audit/export/") == (list(children), [])
    assert showing >= {"today", "caseload", "session-state", "report-pdf", "minutes"}
    assert not gaps, "\n".join(gaps)


def lock_on(browser, game):
    sign_in = browser.session
    sign_in["child_mode"] = {"game": str(game.pk), "visits": []}
    sign_in.save()


def test_a_list_of_any_length_is_one_entry(signed_in, owner, child):
    others = [build.child([owner], f"Child {number}") for number in range(5)]
    before = AuditEvent.objects.count()
    signed_in(owner).post("/clients/", {"words": "child"})
    assert AuditEvent.objects.count() == before + 1
    assert [
        Search(client_id=each.pk).events().filter(action="caseload.view").count()
        for each in (child, *others)
    ] == [0, 1, 1, 1, 1, 1]


def test_a_refused_attempt_is_an_entry_about_the_child(signed_in, outsider, assistant, visit):
    def entries(user, url):
        last = AuditEvent.objects.last().sequence
        signed_in(user).get(url)
        return list(AuditEvent.objects.filter(pk__gt=last).values_list("action", "client_id"))

    child = visit.client
    for url in (child.get_absolute_url(), visit.session.get_absolute_url()):
        assert entries(outsider, url) == [("access.refused", child.pk)]
    assert entries(outsider, f"/clients/{visit.pk}/") == [("access.refused", None)]
    assert entries(assistant, f"/clients/{child.pk}/edit/") == [("access.forbidden", child.pk)]
    assert entries(assistant, "/clinic/audit/") == [("access.forbidden", None)]
    assert entries(assistant, f"/clients/{child.pk}/goals/{visit.pk}/") == []


def test_every_action_in_the_source_has_words():
    things = {action.split(".")[0] for words in WORDS.values() for action in words}
    found = set()
    for path in Path(therapy.__file__).parent.rglob("*.py"):
        if "audit" not in (source := path.read_text()) and "record_change" not in source:
            continue
        for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
            is_ours = ast.unparse(call.func).startswith("audit.")
            for argument in call.args:
                for action in re.findall(r"'([a-z_]+\.[a-z_]+)'", ast.unparse(argument)):
                    if is_ours or action.split(".")[0] in things:
                        found.add(action)
    assert len(found) > 80
    assert {action for action in found if words_for(action) == action} == set()
