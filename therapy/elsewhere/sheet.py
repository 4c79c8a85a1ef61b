"""The flat service sheet: one header row, then one row for each visit, held or missed."""

import csv
import io
from collections.abc import Iterator, Sequence
from datetime import date, time
from typing import IO

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.elsewhere.columns import Column, Value, as_text, columns_of, facts_of
from therapy.elsewhere.models import DateStyle, DistrictFormat, TimeStyle
from therapy.exports.workbook import write_sheet
from therapy.imports.formulas import guard
from therapy.jobs.progress import report
from therapy.sessions.models import Participant, ParticipantQuerySet

_DATES = {
    DateStyle.MONTH_FIRST: "mm/dd/yyyy",
    DateStyle.DAY_FIRST: "dd/mm/yyyy",
    DateStyle.ISO: "yyyy-mm-dd",
}
_TIMES = {TimeStyle.TWELVE: "h:mm AM/PM", TimeStyle.TWENTY_FOUR: "hh:mm"}
# So that years of notes are never in memory together.
_CHILDREN_AT_ONCE = 20
_WIDTHS = {"provider": 26, "attendance": 20, "place": 18, "last_name": 16, "medicaid_id": 16}
_WIDTHS |= {"absence_rule": 30}


def visits_of(clients: QuerySet[Client], start: date, end: date) -> ParticipantQuerySet:
    return Participant.objects.credited().filter(client__in=clients, date__range=(start, end))


def seen_between(clients: QuerySet[Client], start: date, end: date) -> list[Client]:
    """A child who has since been archived still had those visits."""
    seen = clients.filter(pk__in=visits_of(clients, start, end).values("client"))
    return list(seen.order_by("search_text", "pk"))


def write_service_sheet(
    file: IO[bytes],
    *,
    user: User | None,
    clients: QuerySet[Client],
    start: date,
    end: date,
    district: DistrictFormat,
    workbook: bool,
) -> int:
    """Returns the number of visits."""
    columns, seen = columns_of(district), seen_between(clients, start, end)
    headings, rows = [str(each.heading) for each in columns], _rows(seen, start, end, columns)
    if workbook:
        formats = {date: _DATES[DateStyle(district.dates)], time: _TIMES[TimeStyle(district.times)]}
        widths = [80 if each.is_prose else _WIDTHS.get(each.key, 12) for each in columns]
        write_sheet(file, _("Services"), headings, rows, widths=widths, formats=formats)
    else:
        # Without the byte-order mark, Excel misreads accented names.
        text = io.TextIOWrapper(file, "utf-8-sig", "backslashreplace", newline="")
        writer = csv.writer(text)
        writer.writerow(map(guard, headings))
        writer.writerows([guard(as_text(value, district)) for value in row] for row in rows)
        text.detach()
    keys = [each.key for each in columns]
    audit.record_list(user, "elsewhere.sheet", seen, start=start, end=end, columns=keys)
    return visits_of(clients, start, end).count()


def _rows(
    clients: Sequence[Client], start: date, end: date, columns: Sequence[Column]
) -> Iterator[list[Value]]:
    """Child by child, oldest first."""
    for first in range(0, len(clients), _CHILDREN_AT_ONCE):
        report(_("Reading the visits"), first, len(clients))
        place = {each.pk: n for n, each in enumerate(clients[first : first + _CHILDREN_AT_ONCE])}
        visits = visits_of(Client.objects.filter(pk__in=place), start, end).in_order()
        for facts in sorted(facts_of(visits), key=lambda each: place[each.visit.client_id]):
            yield [column.value(facts) for column in columns]
