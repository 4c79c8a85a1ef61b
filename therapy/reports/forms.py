"""The form for choosing a report, and the periods that it offers."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from therapy.accounts.fields import EARLIEST, PeriodForm
from therapy.clients.models import Client
from therapy.reports.subject import Edition
from therapy.reports.wording import period_text
from therapy.schedule.periods import DAY, month_of, start_of_school_year
from therapy.sessions.queries import visits_in


class ReportForm(PeriodForm):
    kind = forms.ChoiceField(
        label=_("Report"),
        choices=[
            ("progress", _("Progress report")),
            ("notes", _("Session notes")),
            ("service-log", _("Service log")),
        ],
        widget=forms.RadioSelect,
    )
    edition = forms.ChoiceField(
        label=_("Edition"), choices=Edition.choices, widget=forms.RadioSelect
    )
    notes = forms.BooleanField(label=_("Include session notes and remarks"), required=False)

    field_order = ["kind", "edition"]


@dataclass(frozen=True)
class Period:
    label: str
    start: date
    end: date

    @property
    def text(self) -> str:
        return period_text(self.start, self.end)


def presets(client: Client, today: date) -> dict[str, Period]:
    first_visit = _visit_days(client, today).first()
    everything = Period(gettext("Everything"), first_visit or today, today)
    return usual_periods(today) | {"everything": everything}


def usual_periods(today: date) -> dict[str, Period]:
    month, _last = month_of(today)
    return {
        "today": Period(gettext("Today"), today, today),
        "month": Period(gettext("This month"), month, today),
        "last-month": Period(gettext("Last month"), *month_of(month - DAY)),
        "three-months": Period(gettext("Last 3 months"), _three_months_before(today), today),
        "school-year": Period(gettext("This school year"), start_of_school_year(today), today),
    }


def default_period(client: Client, today: date) -> Period:
    """The last three months; or everything, for a child who was last seen before them."""
    choices = presets(client, today)
    last_visit = _visit_days(client, today).last()
    recent = choices["three-months"]
    return choices["everything"] if last_visit and last_visit < recent.start else recent


def _visit_days(client: Client, today: date) -> QuerySet[Any, date]:
    return visits_in(client, EARLIEST, today).order_by("date").values_list("date", flat=True)


def _three_months_before(today: date) -> date:
    """The day after the same date three months ago, or the 1st where that month was shorter."""
    year, month = divmod(12 * today.year + today.month - 4, 12)
    start = date(year, month + 1, 1) + timedelta(days=today.day)
    return start if start.month == month + 1 else start.replace(day=1)
