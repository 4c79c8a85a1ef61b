import re

import pytest
from django import forms
from django.core.validators import MaxLengthValidator
from django.db import transaction
from django.urls import get_resolver

from tests.config.access_rules import RULES
from tests.config.routes import records_of, routes
from therapy.accounts.models import Role
from therapy.clients.views import caseload

MB = 1024 * 1024
FIELD = re.compile(r'<(?:input|textarea|select|button)\b[^>]*?\bname="([^"]+)"')


class Unread:
    def read(self, *_size):
        pytest.fail("the body was read")

    readline = read


def announce(browser, url, size, **headers):
    """Only says how large the body is."""
    meta = {"CONTENT_LENGTH": str(size), "CONTENT_TYPE": "text/plain", "wsgi.input": Unread()}
    return browser.generic("POST", url, headers=headers, **meta)


@pytest.mark.parametrize(
    ("url", "fits", "stated"),
    [
        ("/clients/add/", 5 * MB // 2, "2.5 MB"),
        ("/clinic/settings/", 5 * MB, "5 MB"),
        ("/clients/import/", 50 * MB, "50 MB"),
        ("/results/import/", 50 * MB, "50 MB"),
    ],
)
def test_too_much_is_refused_unread_and_the_limit_is_stated(signed_in, admin, url, fits, stated):
    browser = signed_in(admin)
    assert announce(browser, url, fits).status_code == 200
    page = announce(browser, url, fits + MB)
    assert (page.status_code, f"up to {stated}" in page.text) == (413, True)
    assert announce(browser, url, 10**30, Accept="application/json").json()["error"] == "too_large"


def test_a_visitor_gets_no_allowance_for_imports(client, owner):
    assert announce(client, "/clients/import/", 3 * MB).status_code == 413


def test_other_oversized_or_unsized_requests_are_refused(signed_in, owner):
    browser = signed_in(owner)
    assert browser.get("/clients/", {"q": "x" * 8000}).status_code == 414
    assert announce(browser, "/sync/", "", **{"Transfer-Encoding": "chunked"}).status_code == 411
    page = browser.post("/clients/", "a=1&" * 10_001, "application/x-www-form-urlencoded")
    assert (page.status_code, "10,000 fields" in page.text) == (413, True)


def test_every_text_field_has_a_limit():
    def kinds(kind):
        for each in kind.__subclasses__():
            yield from (each, *kinds(each))

    assert get_resolver().url_patterns  # imports every form
    texts = {
        f"{form.__name__}.{name}": field
        for form in kinds(forms.BaseForm)
        if form.__module__.startswith("therapy")
        for name, field in form.base_fields.items()
        if isinstance(field, forms.CharField) and not isinstance(field, forms.UUIDField)
        # These are compared with something, and never stored.
        if not isinstance(field.widget, forms.HiddenInput | forms.Select)
    }
    assert len(texts) > 50
    unlimited = [
        name
        for name, field in texts.items()
        if not any(isinstance(each, MaxLengthValidator) for each in field.validators)
    ]
    # A browser would cut these short in silence, so what reads them refuses one that is too long.
    pasted = {"PasteForm.paste", "SourceForm.pasted", "SourceForm.text"}
    ten_digits = {"ColleagueForm.npi", "NewColleagueForm.npi", "ProfileForm.npi"}
    assert set(unlimited) == pasted | ten_digits


def test_no_form_fails_on_a_nul_or_half_an_emoji(signed_in, owner, child, goal, visit):
    records = records_of(owner, child, goal, visit)
    owner.role = Role.ADMIN
    owner.save()
    browser = signed_in(owner)
    tried = 0
    for route in routes():
        if (route.name, "POST") not in RULES or route.name in ("logout", "play-sign-out"):
            continue
        url = route.url(records)
        names = set(FIELD.findall(browser.get(url).getvalue().decode())) or {"username", "password"}
        # UTF-7 is the one way for a form to carry a lone surrogate.
        for text, charset in (("a\x00b", "utf-8"), ("a+2AA-b", "utf-7")):
            parts = (
                f'--x\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{text}\r\n'
                for name in names
            )
            body = "".join([*parts, "--x--\r\n"]).encode()
            with transaction.atomic():
                kind = f"multipart/form-data; boundary=x; charset={charset}"
                assert browser.generic("POST", url, body, kind).status_code < 500, route
                transaction.set_rollback(True)
        tried += len(names)
    assert tried > 200
    assert browser.get("/clients/", {"page": "\x00"}).status_code == 400


def test_text_that_slips_past_a_form_is_refused_clearly(signed_in, owner, monkeypatch):
    monkeypatch.setattr(caseload, "render", lambda *_: owner.clients.get(school="\ud800"))
    page = signed_in(owner).get("/clients/")
    assert (page.status_code, "broken character" in page.text) == (400, True)
