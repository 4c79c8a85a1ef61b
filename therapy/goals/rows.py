"""A rubric's rows or a checklist's steps, typed one to a line or taken from another goal."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Max
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.goals.bank import entries_for, with_name, without_name
from therapy.goals.models import Goal
from therapy.measures import MEASURES, Measure
from therapy.measures.samples import MOST_POINTS, checked_rows, relabeled

_Rows = list[dict[str, Any]]
# What a pasted list brings with it: "1.", "2)" or a bullet.
_BULLET = re.compile(r"^(\d{1,2}[.)]|[-–•*])\s+")
# "Spacing 4", "Spacing: 4 points", "Spacing (0-4)", "Spacing /4".
_POINTS = re.compile(r"(?:[01] ?(?:-|–|to) ?)?(\d{1,4})(?: ?(?:points?|pts?)\.?)?\)?$", re.I)


def read_rows(text: str, measure: Measure) -> _Rows:
    lines = [_BULLET.sub("", " ".join(line.split())) for line in text.splitlines() if line.strip()]
    rows = [{"label": line, "most": 1} if measure.has_steps else _row(line) for line in lines]
    return checked_rows(rows) if rows else []


def _row(line: str) -> dict[str, Any]:
    found = _POINTS.search(line)
    label = line[: found.start()].rstrip(" :,(/=–-") if found else ""
    if not (found and label and 1 <= int(found[1]) <= MOST_POINTS):
        text = _("End “%(line)s” with its most points, from 1 to %(most)s, as in “Spacing: 4”.")
        raise ValidationError(text % {"line": line[:40], "most": MOST_POINTS})
    return {"label": label, "most": int(found[1])}


def rows_text(rows: _Rows, measure: Measure) -> str:
    """As `read_rows` reads it."""
    form = "%(label)s" if measure.has_steps else "%(label)s: %(most)s"
    return "\n".join(form % row for row in rows)


def saved_rows(user: User, client: Client) -> list[dict[str, Any]]:
    """Every rubric and checklist on her caseload or in her bank, once, worded for this child."""
    offers: dict[tuple[str, str], dict[str, Any]] = {}
    for title, key, rows in _in_use(user):
        rows = relabeled(rows, lambda label: with_name(label, client))
        text, total = rows_text(rows, MEASURES[key]), sum(row["most"] for row in rows)
        offer = {"title": with_name(title, client), "measure": key, "text": text, "total": total}
        offers.setdefault((key, text), offer)
    return list(offers.values())


def _in_use(user: User) -> Iterator[tuple[str, str, _Rows]]:
    clients = Client.objects.visible_to(user).in_bulk()
    goals = Goal.objects.filter(client__in=clients, total__isnull=False).exclude(rows=[])
    # A goal that is continued year after year is read once.
    kinds = goals.values_list("client", "title", "measure", "rows").annotate(at=Max("created_at"))
    for client_id, title, measure, rows, _at in kinds.order_by("-at"):
        unnamed = partial(without_name, client=clients[client_id])
        yield unnamed(title), measure, relabeled(rows, unnamed)
    for entry in entries_for(user).values():
        if entry.rows:
            yield entry.title, entry.measure, entry.scale["rows"]
