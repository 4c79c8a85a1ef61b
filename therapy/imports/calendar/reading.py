"""Turns a pasted list or a calendar file into the entries of a preview."""

from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from therapy.imports.calendar.entries import MOST_ENTRIES, SCHOOL_DAY, Entry, settled
from therapy.imports.calendar.ics import read_ics
from therapy.imports.calendar.typed import read_typed
from therapy.imports.problems import BadFile

MOST_BYTES = 2_000_000
_MOST_LINES = 1000


def read_calendar(text: str, year: int, zone: ZoneInfo) -> list[Entry]:
    text = text.lstrip("\ufeff \t\r\n")
    if text[:15].upper() == "BEGIN:VCALENDAR":
        entries = read_ics(text, year, zone)
        if not entries:
            problem = _("This calendar has no whole days in %(year)d–%(next)d. Check the year.")
            raise BadFile(problem % {"year": year, "next": year + 1})
    elif len(text.splitlines()) > _MOST_LINES:
        raise BadFile(_("This list has more than %s lines.") % f"{_MOST_LINES:,}")
    else:
        entries = read_typed(text, year)
    if not any(each.starts_on for each in entries):
        raise BadFile(_("No dates were found. Write each like “Nov 25-27 Thanksgiving”."))
    if sum(bool(each.kind or each.doubt) for each in entries) > MOST_ENTRIES:
        raise BadFile(_("There are more than %d days off. Add one year at a time.") % MOST_ENTRIES)
    entries = settled(entries)
    if len(entries) <= MOST_ENTRIES:
        return entries
    kept = [each for each in entries if each.kind or each.doubt][:MOST_ENTRIES]
    unknown, room = [each for each in entries if each.is_unknown], MOST_ENTRIES - len(kept)
    if 0 < room < len(unknown):
        doubt = _("%d more dates have unknown names and are not shown. Add any day off by hand.")
        unknown[room - 1] = Entry(SCHOOL_DAY, "", doubt=doubt % (len(unknown) - room + 1))
    return kept + unknown[:room]
