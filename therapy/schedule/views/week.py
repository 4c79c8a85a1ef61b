"""The week's page."""

from datetime import date

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.formats import date_format, time_format
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.clients.namesakes import listed
from therapy.schedule.models import Slot
from therapy.schedule.occurrences import load_schedule
from therapy.schedule.periods import DAY, monday_of

_CLOSES_AHEAD = 3 * DAY
_WARN_AHEAD = 120 * DAY


@require_safe
def week(request: SignedInRequest, day: date | None = None) -> HttpResponse:
    today = request.clinic.today()
    monday = monday_of(day or today)
    plan = load_schedule(request.user, monday, monday + 6 * DAY)
    days = [
        {
            "date": each,
            "occurrences": plan.on(each),
            "closures": plan.closures_on(each),
            "may_close": each <= today + _CLOSES_AHEAD
            and any(one.waiting for one in plan.on(each)),
        }
        for each in (monday + offset * DAY for offset in range(7))
        if each.weekday() < 5 or plan.on(each)
    ]
    shown = (seat.client for each in plan.occurrences for seat in each.seats)
    audit.record_list(request.user, "schedule.view", shown, week=monday)
    context = {
        "days": days,
        "today": today,
        "monday": monday,
        "last_day": days[-1]["date"],
        "previous": monday - 7 * DAY,
        "next": monday + 7 * DAY,
        "is_this_week": monday == monday_of(today),
        "is_empty": not plan.occurrences,
        "overlapping": sum(bool(occurrence.overlaps) for occurrence in plan.occurrences),
    }
    return render(request, "schedule/week.html", context)


def saved(request: SignedInRequest, slot: Slot, day: date, *, repeats: bool) -> HttpResponse:
    """Back to the week of `day`, with a warning of the slot's first overlap from then on."""
    plan = load_schedule(request.user, day, day + _WARN_AHEAD if repeats else day)
    clash = next((each for each in plan.occurrences if each.slot == slot and each.overlaps), None)
    if clash:
        other = clash.overlaps[0]
        warning = _("Saved, but on %(day)s it overlaps the %(time)s session with %(children)s.")
        details = {
            "day": date_format(clash.date, "l, F j"),
            "time": time_format(other.time, "g:i A"),
            "children": listed([seat.client for seat in other.seats], request.user),
        }
        audit.record_list(request.user, "schedule.view", (seat.client for seat in other.seats))
        messages.warning(request, warning % details)
    else:
        messages.success(request, _("Saved."))
    return redirect("schedule-week", day)
