"""A plan, laid out for the preview page."""

from datetime import date
from typing import Any

from django.utils.formats import date_format
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from therapy.clients.models import DominantHand
from therapy.exchange.roster.columns import NAME_FIELDS, label
from therapy.exchange.roster.plan import Plan
from therapy.exchange.sheet import Sheet

__all__ = ["describe"]


ROWS_SHOWN = 500
_WARNINGS_SHOWN = 50


def describe(sheet: Sheet, plan: Plan) -> dict[str, Any]:
    changed, unchanged = plan.changed[:ROWS_SHOWN], plan.unchanged[:ROWS_SHOWN]
    filled = {name for entry in plan.added for name in entry.values}
    details = [name for name in sheet.headers if name in filled and name not in NAME_FIELDS]
    added_fields = ["given_name", "family_name", *details]
    return {
        "plan": plan,
        "added_labels": [label(name) for name in added_fields],
        "added": [
            (entry.row, [_shown(name, entry.values.get(name)) for name in added_fields])
            for entry in plan.added[:ROWS_SHOWN]
        ],
        "changed": [
            (
                found,
                [
                    (label(name), _shown(name, getattr(found.client, name)), _shown(name, value))
                    for name, value in found.changes.items()
                ],
            )
            for found in changed
        ],
        "skipped": [(row, capfirst(reason)) for row, reason in plan.skipped[:ROWS_SHOWN]],
        "unchanged": unchanged,
        "warnings": plan.warnings[:_WARNINGS_SHOWN],
        "more_warnings": len(plan.warnings[_WARNINGS_SHOWN:]),
        "is_cut": any(
            len(rows) > ROWS_SHOWN
            for rows in (plan.added, plan.changed, plan.unchanged, plan.skipped)
        ),
        "rows_shown": ROWS_SHOWN,
        "children_shown": [found.client for found in plan.changed + plan.unchanged],
    }


def _shown(field: str, value: object) -> str:
    if isinstance(value, date):
        # The month by name, so that a swapped day and month stand out; kept on one line.
        return date_format(value, "M j, Y").replace(" ", "\N{NO-BREAK SPACE}")
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if field == "dominant_hand" and value:
        return str(DominantHand(str(value)).label)
    return str(value or "")
