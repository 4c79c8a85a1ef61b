"""Tries every route, by every method, as everybody, against the rules in access_rules.py."""

import re
import socket
from contextlib import contextmanager
from copy import deepcopy
from urllib.parse import unquote, urlsplit

import pytest
from django.db import connection, transaction
from django.test import Client as Browser

from tests import build
from tests.config.access_rules import OK, OPEN_IN_CHILD_MODE, OPEN_WHEN_IDLE, RULES
from tests.config.routes import records_of, routes
from therapy.accounts.sign_ins import IN_FRONT_COOKIE

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
PRIVATE = re.compile(r"Wilhelmina|Quarrington|ID778899|Threads.a.bodkin", re.IGNORECASE)
ADDRESSES = re.compile(r"\b(?:href|src|action|formaction|hx-\w+|data-\w*url)=\"([^\"]*)\"")
WRITE = re.compile(r'(?:INSERT INTO|UPDATE|DELETE FROM) "(?!therapy_auditevent|django_session)')


@pytest.fixture
def child(owner, assistant):
    return build.child([owner, assistant], "Wilhelmina", "Quarrington", external_id="ID778899")


@pytest.fixture
def goal(owner, child):
    return build.goal(owner, child, "Threads a bodkin")


@pytest.fixture
def records(owner, child, goal, visit):
    return records_of(owner, child, goal, visit)


@pytest.fixture(autouse=True)
def _nothing_is_sent_to_another_host(monkeypatch):
    def refuse(*arguments, **_options):
        pytest.fail(f"the server reached for the network: {arguments}")

    for name in ("connect", "connect_ex", "sendto"):
        monkeypatch.setattr(socket.socket, name, refuse)
    for name in ("getaddrinfo", "gethostbyname"):
        monkeypatch.setattr(socket, name, refuse)


@contextmanager
def undone(browser):
    cookies = deepcopy(browser.cookies)
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    browser.cookies = cookies


def ask(browser, method, url):
    """The answer, with `body` and `wrote` added. It leaves no trace for the next one."""
    writes = []

    def watch(execute, sql, *rest):
        writes.append(bool(WRITE.match(sql)))
        return execute(sql, *rest)

    with undone(browser), connection.execute_wrapper(watch):
        answer = browser.generic(method, url)
        answer.body = answer.getvalue().decode(errors="replace")
    answer.wrote = any(writes)
    return answer


def faults_of_any(answer):
    if "no-store" not in answer.get("Cache-Control", ""):
        yield "may be cached"
    policy = answer.get("Content-Security-Policy", "")
    if "default-src 'none'" not in policy or re.search(r"unsafe|\*|//", policy):
        yield "has a loose policy"
    html = answer.body if "html" in answer.get("Content-Type", "") else ""
    for address in {answer.get("Location", ""), *ADDRESSES.findall(html)}:
        if not address.startswith("data:") and PRIVATE.search(unquote(address)):
            yield f"puts a record into {address}"
        if urlsplit(address).netloc not in ("", "testserver"):
            yield f"points to {address}"
    for form in re.findall(r"<form\b.*?</form>", html, re.DOTALL):
        if re.search(r'"csrfmiddlewaretoken" value', form) and 'name="typed_by"' not in form:
            yield "has a form that does not name its typist"
    if PRIVATE.search("".join(re.findall(r"<title>(.*?)</title>", html[:2000]))):
        yield "puts a record into its title, and so into the browser's history"


def expectation(who, route, method, board):
    """OK, a status, or where a redirect leads."""
    rule = RULES.get((route.name, method))
    needs_sign_in = (rule or rule_of(route)).needs_sign_in
    if method in METHODS[:3]:
        if who == "child" and route.name not in OPEN_IN_CHILD_MODE:
            return board
        if who == "visitor" and needs_sign_in:
            return "/accounts/login/"
        if who == "idle" and needs_sign_in and route.name not in OPEN_WHEN_IDLE:
            return 423
    if not rule:
        return 404 if route.has_an_id else 405
    return getattr(rule, who, rule.owner)


def rule_of(route):
    return RULES.get((route.name, "GET")) or RULES.get((route.name, "POST"))


def faults(who, browser, route, method, records):
    board = records["game_id"].get_absolute_url()
    expected = expectation(who, route, method, board)
    if method == "HEAD" and expected is OK:
        return  # it would only do GET's work again
    answer = ask(browser, method, route.url(records))
    yield from faults_of_any(answer)
    status, place = answer.status_code, urlsplit(answer.get("Location", "")).path
    if expected is OK:
        is_turned_away = "?next=" in answer.get("Location", "")
        if status in (401, 403, 404, 405, 423) or status >= 500 or is_turned_away:
            yield f"is refused with {status}"
    elif expected not in (status, place):
        yield f"gets {status} {place}, not {expected}"
    if answer.wrote and (expected is not OK or method != "POST"):
        yield "changes the database"
    may_read = expected is OK and (who not in ("outsider", "admin", "visitor") or is_admins(route))
    if not may_read and PRIVATE.search(answer.body):
        yield "is shown the child"
    if route.has_an_id and expected == 404 and who == "outsider" and method in ("GET", "POST"):
        invented = ask(browser, method, route.url(records, invented=True))
        if (invented.status_code, invented.body) != (status, answer.body):
            yield "can tell that the record exists"


def is_admins(route):
    """Her pages name children, so that she can assign them."""
    return rule_of(route).owner is not OK


def browser_of(who, request, records):
    browser = Browser(raise_request_exception=False)
    if who != "visitor":
        browser.force_login(request.getfixturevalue("owner" if who in ("child", "idle") else who))
    session = browser.session
    if who == "child":
        visits = [str(records["participant_id"].pk)]
        session["child_mode"] = {"game": str(records["game_id"].pk), "visits": visits}
    if who == "idle":
        session["signed_in_at"] = 1
        browser.cookies[IN_FRONT_COOKIE] = str(records["participant_id"].session_id)
    session.save()
    return browser


def test_every_route_has_a_stated_rule():
    assert {route.name for route in routes()} == {name for name, _method in RULES}
    assert len({route.name for route in routes()}) == len(list(routes()))


@pytest.mark.parametrize(
    "who", ["owner", "assistant", "outsider", "admin", "visitor", "child", "idle"]
)
def test_every_route_keeps_its_rule(who, request, records):
    browser = browser_of(who, request, records)
    # The other four are refused before the server looks at who is asking.
    methods = METHODS if who in ("owner", "visitor") else METHODS[:3]
    found = [
        f"{method} {route.name} {fault}"
        for route in routes()
        if rule_of(route)
        for method in methods
        for fault in faults(who, browser, route, method, records)
    ]
    assert not found, "\n".join(found)
