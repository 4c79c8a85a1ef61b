"""Fits a roster's mandates around those that a child has. What was owed before today stays so."""

from collections import defaultdict
from copy import copy
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from therapy.clients.models import Client
from therapy.imports.checking import RowReader
from therapy.imports.questions import Question
from therapy.imports.roster.mandate_columns import MandateRow
from therapy.imports.storing import Turn
from therapy.schedule.mandates import TERMS, add_mandate, edit_mandate
from therapy.schedule.models import Mandate, Per
from therapy.schedule.periods import DAY

# Their periods move with their dates.
_YEARLY = (Per.QUARTER, Per.YEAR)


@dataclass
class MandateChange:
    row: int
    mandate: Mandate  # as it will be
    was: Mandate | None = None


@dataclass
class MandatePlanner:
    reader: RowReader
    today: date
    can_ask: bool
    changes: list[MandateChange] = field(default_factory=list)

    def plan(self, listed: dict[Client, list[MandateRow]]) -> list[MandateChange]:
        stored = defaultdict(list)
        for mandate in Mandate.objects.filter(client__in=[client.pk for client in listed]):
            stored[mandate.client_id].append(mandate)
        for client, rows in listed.items():
            by_service = defaultdict(list)
            for row in sorted(rows, key=lambda row: row.starts_on or self.today):
                by_service[row.terms["service"]].append(row)
            for service, wanted in by_service.items():
                hers = [each for each in stored[client.pk] if each.service == service]
                for row in self._in_turn(wanted):
                    self._fit(client, row, hers)
            for each in stored[client.pk]:
                if each.service not in by_service and each.within(self.today, date.max):
                    text = _("A mandate for a service that the list does not name stays in force.")
                    self.reader.note(text, rows[0].row)
        return self.changes

    def _in_turn(self, rows: list[MandateRow]) -> list[MandateRow]:
        """Without repeats, each ending before the next starts."""
        rows = [*{(r.words, str(r.terms), r.starts_on, r.ends_on): r for r in rows}.values()]
        for first, second in pairwise(rows):
            if first.starts_on and second.starts_on and first.starts_on < second.starts_on:
                first.ends_on = min(first.ends_on or date.max, second.starts_on - DAY)
            elif (first.ends_on or date.max) >= (second.starts_on or self.today):
                text = _(
                    "Row %d gives this child the same service on the same days. "
                    "Add the two together, or name each one’s service or dates."
                )
                self.reader.fault(second.column, text % first.row, second.row)
        return rows

    def _fit(self, client: Client, row: MandateRow, hers: list[Mandate]) -> None:
        start, end, today = row.starts_on or self.today, row.ends_on or date.max, self.today
        new = Mandate(client=client, starts_on=start, ends_on=row.ends_on, **row.terms)
        ahead = [each for each in hers if each.within(max(start, today), end)]
        # With no start date, the list may be speaking of the last one that she had.
        met = [each for each in hers if each.within(start, end)] or hers[-1:] * (not row.starts_on)
        same = next((each for each in reversed(met) if _is_alike(each, new)), None)
        if same and same.stopped_on and not (same in ahead and same.stopped_on >= end):
            self.reader.note(_("A mandate that has been ended here stays ended."), row.row)
        elif same and (same.stopped_on or row.ends_on in (None, same.ends_on) or end < today):
            if same in ahead and new.sessions and not same.sessions:
                self._edit(client, row, same, sessions=new.sessions)
        elif (
            end < (today if met else start)
            or len(ahead) > 1
            or (met and start < today and any(each.per in _YEARLY for each in (new, *ahead)))
        ):
            text = _(
                "A mandate was left out, because it is over or would change what is already "
                "owed. Check it on the child’s page."
            )
            self.reader.note(text, row.row)
        elif same and ahead == [same]:
            self._edit(client, row, same, ends_on=row.ends_on)
        else:
            is_late = start < today and (met or (new.per != Per.YEAR and self._counts_from_today()))
            new.starts_on = today if is_late else start
            if ahead and ahead[0].starts_on >= new.starts_on:  # nothing is owed under it yet
                self._edit(client, row, ahead[0], **{name: getattr(new, name) for name in TERMS})
            elif new.starts_on <= end:
                if ahead:
                    self._edit(client, row, ahead[0], stopped_on=new.starts_on - DAY)
                self.changes.append(MandateChange(row.row, new))

    def _edit(self, client: Client, row: MandateRow, mandate: Mandate, **terms: Any) -> None:
        was = copy(mandate)
        vars(mandate).update(terms)  # the child's next row is fitted around this
        mandate.client = client
        self.changes.append(MandateChange(row.row, copy(mandate), was))

    def _counts_from_today(self) -> bool:
        question = Question(
            key="minutes owed from",
            text=_(
                "Some services began before today. Only sessions in Deftdeck count as delivered, "
                "so from when should it count the minutes owed?"
            ),
            choices={
                "today": _("From today"),
                "start": _("From each start date: I will enter the sessions since"),
            },
            remember=False,
        )
        return self.can_ask and self.reader.sheet.answers.ask(question) == "today"


def _is_alike(first: Mandate, second: Mandate) -> bool:
    is_split_alike = second.sessions in (None, first.sessions or second.sessions)
    return is_split_alike and (first.minutes, first.per) == (second.minutes, second.per)


def terms_of(client_id: UUID) -> dict[str, dict[str, str | None]]:
    """All of a child's mandates, as plain JSON."""
    rows = Mandate.objects.filter(client=client_id).values("id", *TERMS)
    return {str(row.pop("id")): {n: v and str(v) for n, v in row.items()} for row in rows}


def write(turn: Turn, changes: list[MandateChange]) -> None:
    """Notes the one child's mandates as they were, and as they are left."""
    client = changes[0].mandate.client
    was = terms_of(client.pk)
    for change in changes:
        terms = {name: getattr(change.mandate, name) for name in TERMS}
        if change.was:
            edit_mandate(user=turn.user, mandate=change.mandate, **terms)
        else:
            add_mandate(user=turn.user, client=client, **terms)
    turn.notes[client.pk]["mandates"] = {"was": was, "left": terms_of(client.pk)}
