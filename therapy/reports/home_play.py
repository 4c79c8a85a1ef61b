"""Drafts a report's suggestions for play at home."""

from datetime import date

from django.utils.translation import gettext as _

from therapy.clients.models import Client
from therapy.progress.summaries import activities_used

_MOST_SUGGESTIONS = 3


def draft_home_play(client: Client, start: date, end: date) -> str:
    """A line for each of the activities used most. Only the built-in ones have a suggestion."""
    used = [each for each in activities_used(client, start, end) if each.guide.get("at_home")]
    lines = [f"{_(each.name)}: {_(each.guide['at_home'])}" for each in used[:_MOST_SUGGESTIONS]]
    return "\n".join([*lines, *safety_advice(client)]) if lines else ""


def safety_advice(client: Client) -> list[str]:
    """Stands in for the precautions, which are written for staff and only in English."""
    advice = _("Skip anything that does not suit your child’s health or safety needs.")
    return [advice] if client.precautions else []
