"""The school calendar: its list, a year's dates from the district, and a snow day."""

from collections import Counter, defaultdict
from dataclasses import asdict
from datetime import date
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.clients.names import fold
from therapy.imports.calendar.forms import UNKNOWN, EntryForms, SourceForm
from therapy.saving.additions import add_once
from therapy.schedule import days_off
from therapy.schedule.calendar import SchoolCalendar, school_year_of
from therapy.schedule.calendar_forms import ClosureForm, SchoolForm
from therapy.schedule.models import DayKind
from therapy.schedule.occurrences import load_schedule


def closures(request: SignedInRequest) -> HttpResponse:
    user, today = request.user, request.clinic.today()
    posted = request.POST if request.method == "POST" else None
    form = ClosureForm(posted, user=user, initial={"starts_on": today})
    if add_once(
        request,
        form,
        lambda: days_off.add_days(user=user, **form.cleaned_data),
        among=days_off.seen_by(user),
        describe=lambda earlier: date_format(earlier.starts_on),
    ):
        messages.success(request, _("Saved."))
        return redirect("closures")
    entries = list(days_off.seen_by(user).select_related("therapist"))
    calendar = SchoolCalendar(entries)
    summers = {
        (each.starts_on, each.ends_on, each.school): each
        for school in {entry.school for entry in entries}
        for each in calendar.summers(school)
    }
    years = defaultdict(list)
    for each in sorted([*entries, *summers.values()], key=lambda each: each.starts_on):
        # A summer is listed once a year has ended, or else before the first that is known.
        year = school_year_of(each.starts_on)
        years[year if each.therapist_id or year in years else year + 1].append(each)
    context = {
        "form": form,
        "years": sorted(years.items(), reverse=True),
        "this_year": school_year_of(today),
        "clinic": request.clinic,
        "has_summer": any(each.ends_on >= today for each in summers.values()),
    }
    return render(request, "schedule/closures.html", context)


def bring_in(request: SignedInRequest) -> HttpResponse:
    require_planner(user := request.user)
    posted = request.POST if request.method == "POST" else None
    if posted and "form-TOTAL_FORMS" in posted:
        return _save_preview(request)
    form = SourceForm(posted, request.FILES or None, user=user, clinic=request.clinic)
    if not form.is_valid():
        return render(request, "schedule/calendar_import.html", {"form": form})
    ordered = sorted(form.entries, key=lambda each: (not each.doubt, not each.kind))
    initial = [
        asdict(each)
        | {"reason": each.reason[:100], "kind": UNKNOWN if each.is_unknown else each.kind}
        for each in ordered
    ]
    rows = EntryForms(initial=initial)
    return _preview(request, SchoolForm(user=user, initial={"school": form["school"].data}), rows)


def _save_preview(request: SignedInRequest) -> HttpResponse:
    form = SchoolForm(request.POST, user=request.user)
    rest_have_school = "rest_have_school" in request.POST
    rows = EntryForms(request.POST, form_kwargs={"rest_have_school": rest_have_school})
    if form.is_valid() and rows.is_valid():
        entries = [each for each in rows.cleaned_data if each.get("kind")]
        try:
            new = days_off.add_all(user=request.user, entries=entries, **form.cleaned_data)
        except ValidationError as refusal:
            form.add_error(None, refusal.messages)
        else:
            done = ngettext("%d date added.", "%d dates added.", new) % new
            if old := len(entries) - new:
                done += " " + ngettext("%d was there already.", "%d were there already.", old) % old
            messages.success(request, done)
            return redirect("closures")
    return _preview(request, form, rows)


def _preview(request: SignedInRequest, form: SchoolForm, rows: Any) -> HttpResponse:
    shown = [row for row in rows if row["kind"].value() or row.initial.get("doubt")]
    unknown = [row for row in shown if row["kind"].value() == UNKNOWN]
    known = [row for row in shown if row not in unknown]
    context = {"form": form, "rows": rows, "unknown": unknown, "shown": known}
    context["left_out"] = [row for row in rows if row not in shown]
    return render(request, "schedule/calendar_preview.html", context)


def close_day(request: SignedInRequest, day: date) -> HttpResponse:
    user, today = request.user, request.clinic.today()
    if request.method == "POST":
        form = SchoolForm(request.POST, user=user)
        if form.is_valid():
            days_off.add_days(user=user, starts_on=day, **form.cleaned_data)
            return redirect("today") if day == today else redirect("schedule-week", day)
        messages.error(request, _("None of your children is at that school now."))
    waiting = [
        child for each in load_schedule(user, day, day).occurrences for child in each.waiting
    ]
    counts = Counter(fold(child.school) for child in waiting)
    names = {fold(child.school): child.school for child in waiting if child.school}
    context = {
        "day": day,
        "is_coming": day > today,
        "is_today": day == today,
        "planned": len(waiting),
        "schools": [(names[key], counts[key]) for key in sorted(names) if len(counts) > 1],
    }
    return render(request, "schedule/close_day.html", context)


@require_POST
def record_missed(request: SignedInRequest, closure_id: UUID) -> HttpResponse:
    closure = get_object_or_404(request.user.closures, pk=closure_id)
    days_off.record_missed(user=request.user, closure=closure)
    return redirect("today")


@require_POST
def make_holiday(request: SignedInRequest, closure_id: UUID) -> HttpResponse:
    closure = get_object_or_404(request.user.closures, pk=closure_id, kind=DayKind.CLOSED)
    try:
        days_off.make_holiday(user=request.user, closure=closure)
    except ValidationError as refusal:
        messages.error(request, refusal.messages[0])
    else:
        messages.success(request, _("It is now a holiday, for every user. Nothing is owed for it."))
    return redirect("closures")


@require_POST
def remove(request: SignedInRequest, closure_id: UUID) -> HttpResponse:
    closure = get_object_or_404(days_off.changed_by(request.user), pk=closure_id)
    try:
        days_off.remove_closure(user=request.user, closure=closure)
    except ValidationError as refusal:
        messages.error(request, refusal.messages[0])
    else:
        messages.success(request, _("Removed. The sessions on those days are planned again."))
    if (page := request.POST.get("page")) == "week":
        return redirect("schedule-week", closure.starts_on)
    return redirect("today" if page == "today" else "closures")


@require_POST
@transaction.atomic
def remove_year(request: SignedInRequest) -> HttpResponse:
    """Closures stay, since sessions were missed on them."""
    hers = days_off.changed_by(request.user).exclude(kind=DayKind.CLOSED)
    year = request.POST.get("year")
    found = [each for each in hers if str(school_year_of(each.starts_on)) == year]
    for each in found:
        days_off.remove_closure(user=request.user, closure=each)
    done = ngettext("%d date removed.", "%d dates removed.", len(found))
    messages.success(request, done % len(found))
    return redirect("closures")


@require_POST
def absence_rule(request: SignedInRequest) -> HttpResponse:
    if not request.user.is_admin:
        raise PermissionDenied
    if (choice := request.POST.get("absences")) in ("owed", "excused"):
        days_off.set_absence_rule(user=request.user, owes_absences=choice == "owed")
        messages.success(request, _("Saved."))
    return redirect("closures")
