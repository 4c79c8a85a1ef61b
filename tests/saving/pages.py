"""Reads the forms out of a page, and sends them as a browser would."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin


@dataclass
class Form:
    action: str
    data: dict = field(default_factory=dict)
    typed: set = field(default_factory=set)
    offered: dict = field(default_factory=dict)
    buttons: list = field(default_factory=list)

    def send(self, browser, button=None, **changes):
        """`button` is the name of the one that she presses, if not Save."""
        named = (each for each in self.buttons if each.get("name") == (button or "save"))
        pressed = next(named, {})
        assert pressed or not button
        data = self.data | ({pressed["name"]: pressed["value"]} if pressed else {}) | changes
        return browser.post(pressed.get("formaction", self.action), data)

    def choice(self, name, whose):
        (value,) = (each for each in self.offered[f"keep-{name}"] if each.startswith(whose))
        return value


class _Reader(HTMLParser):
    def __init__(self, address):
        super().__init__()
        self.address, self.forms, self.form, self.open = address, [], None, None

    def handle_starttag(self, tag, attributes):
        got = dict(attributes)
        name, kind = got.get("name"), got.get("type")
        if tag == "form" and got.get("method") == "post":
            self.form = Form(urljoin(self.address, got.get("action", "").partition("#")[0]))
            self.forms.append(self.form)
        elif not self.form or "disabled" in got:
            return
        elif tag == "button":
            self.form.buttons.append(got)
        elif tag == "option" and self.open and ("selected" in got or not self.form.data[self.open]):
            self.form.data[self.open] = [got["value"]]
        elif name and tag in ("input", "select", "textarea"):
            values = self.form.data.setdefault(name, [])
            if kind != "hidden":
                self.form.typed.add(name)
            if tag != "input":
                self.open = name
            elif kind in ("checkbox", "radio"):
                self.form.offered.setdefault(name, []).append(got.get("value", "on"))
                values += [got.get("value", "on")] * ("checked" in got)
            else:
                values.append(got.get("value") or "")

    def handle_data(self, text):
        if self.open and self.lasttag == "textarea":
            self.form.data[self.open] = ["\r\n".join(text.removeprefix("\n").splitlines())]

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self.open = None
        elif tag == "form":
            self.form = None


def forms_on(page):
    reader = _Reader(page.wsgi_request.get_full_path())
    reader.feed(page.text)
    return reader.forms


def form_on(page, holding="shown_values"):
    assert page.status_code == 200
    return next(form for form in forms_on(page) if holding in form.data)


def own_form(browser, url):
    """The first form that posts to its own page, whether or not it has a guard."""
    return next(form for form in forms_on(browser.get(url)) if form.action == url)
