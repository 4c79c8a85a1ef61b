"""Planning the week on one screen. The page carries whose turn it is, and what Undo takes back."""

from datetime import date, time
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.formats import date_format, time_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from therapy.accounts.access import SignedInRequest
from therapy.accounts.fields import DayField, TimePicker
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.names import fold
from therapy.clients.namesakes import listed
from therapy.schedule import grid, placing
from therapy.schedule.forms import RepeatingForm
from therapy.schedule.models import Slot
from therapy.schedule.needs import LONGEST_MINUTES, Need, needs_of, standing_slots
from therapy.sessions.models import Service

_MOST_UNDONE = 20
_FIRST = time(8)


class StartForm(forms.Form):
    since = DayField(label=gettext_lazy("Sessions start from"))
    first = forms.TimeField(label=gettext_lazy("The day starts at"), widget=TimePicker)


class TermsForm(forms.Form):
    minutes = forms.IntegerField(
        label=gettext_lazy("Minutes"), min_value=1, max_value=LONGEST_MINUTES
    )
    repeat = RepeatingForm.base_fields["repeat"]
    room = forms.CharField(label=gettext_lazy("Room"), max_length=100, required=False)


class FreeTimeForm(forms.Form):
    weekday = forms.IntegerField(min_value=0, max_value=6)
    at = forms.TimeField()


class Planner:
    """One request's view of the plan, and the one thing that she did to it."""

    def __init__(self, request: SignedInRequest, since: date) -> None:
        self.user, self.posted, self.since = request.user, request.POST, since
        self.children = list(Client.objects.visible_to(self.user).current())
        self.needs = needs_of(self.children, since)
        self.turn = self.posted.get("need", "")
        # Each is "mandate series service": whom she placed where, and what the session was before.
        self.done = self.posted.getlist("done")[-_MOST_UNDONE:]
        self.said = self.warning = ""

    def need(self, key: str) -> Need | None:
        return next((need for need in self.needs if str(need.mandate.pk) == key), None)

    def next_waiting(self, *, skip: bool = False) -> Need | None:
        """From the child whose turn it is, round the list."""
        need = self.need(self.turn)
        at = self.needs.index(need) + skip if need else 0
        return next((each for each in self.needs[at:] + self.needs[:at] if each.unplaced), None)

    @transaction.atomic
    def act(self, action: str, target: str) -> Need | None:
        """Returns whose turn is next."""
        if action == "skip":
            return self.next_waiting(skip=True)
        if action == "undo" and self.done:
            self.turn, _space, target = self.done.pop().partition(" ")
        if not (need := self.need(self.turn)):
            raise ValidationError(_("That mandate is no longer on your caseload."))
        if action in ("undo", "out"):
            self._take_out(need, *target.split(" ")[:2])
        else:
            self._place(need, target, joins=action == "join")
        self.needs = needs_of(self.children, self.since)
        if action not in ("undo", "out"):
            return self.next_waiting()
        # The session that she left may have met another of her mandates.
        hers = [each for each in self.needs if each.mandate.client == need.mandate.client]
        return max(hers, key=lambda each: (bool(each.unplaced), each.mandate == need.mandate))

    def _slot(self, series: str) -> Slot:
        hers = standing_slots(self.since).filter(therapist=self.user)
        if not (slot := next((each for each in hers if str(each.series) == series), None)):
            raise ValidationError(_("That session is no longer on your schedule."))
        return slot

    def _take_out(self, need: Need, series: str, service: str = "") -> None:
        slot, child = self._slot(series), need.mandate.client
        self.said = _("Took %(child)s off %(day)s at %(time)s.") % self._words(child, slot)
        placing.take_out(user=self.user, client=child, slot=slot, since=self.since, service=service)
        self.done = [each for each in self.done if not each.startswith(f"{self.turn} {series}")]

    def _place(self, need: Need, target: str, *, joins: bool) -> None:
        whose: dict[str, Any] = {"user": self.user, "mandate": need.mandate, "since": self.since}
        if self.posted.get("terms_of") != self.turn:
            # She chose another child, and tapped before that child's times had been drawn.
            raise ValidationError(_("The times have changed for this child. Tap one again."))
        if joins:
            before = self._slot(target)
            slot = placing.join(slot=before, **whose)
            schools = {fold(each.school) for each in slot.clients.all()} - {""}
            if len(schools) > 1:
                self.warning = _("These children are at different schools.")
            elif Service.INDIVIDUAL in (before.service, need.mandate.service):
                self.warning = _("It is now a group, which does not count as individual minutes.")
        else:
            weekday, _space, at = target.partition(" ")
            when = _cleaned(FreeTimeForm({"weekday": weekday, "at": at}))
            before = slot = placing.place(**whose, **when, **_cleaned(TermsForm(self.posted)))
        self.done.append(f"{self.turn} {slot.series} {before.service}")
        words = self._words(need.mandate.client, slot)
        self.said = _("Placed %(child)s on %(day)s at %(time)s, from %(date)s.") % words

    def _words(self, child: Client, slot: Slot) -> dict[str, str]:
        return {
            "child": listed(child, self.user),
            "day": date_format(slot.starts_on, "l"),
            "date": date_format(slot.starts_on, "M j"),
            "time": time_format(slot.time, "g:i"),
        }


def plan(request: SignedInRequest) -> HttpResponse:
    today = request.clinic.today()
    start = StartForm({"since": today, "first": _FIRST} | request.GET.dict())
    start.is_valid()
    if (since := start.cleaned_data.get("since", today)) < today:
        start.add_error("since", _("Earlier sessions stay as they were. Choose today or later."))
    planner = Planner(request, since := max(since, today))
    need, problem = planner.need(planner.turn) or planner.next_waiting(), ""
    action, _space, target = request.POST.get("do", "").partition(" ")
    if action in ("free", "join", "out", "undo", "skip"):
        try:
            need = planner.act(action, target)
        except ValidationError as refusal:
            planner.said, problem = "", " ".join(refusal.messages)
    child = need.mandate.client if need else None
    slots = placing.slots_around(request.user, child, since)
    terms = _terms(request, need, slots, keep=bool(problem) or not action)
    chosen = terms.cleaned_data if terms and terms.is_valid() else {}
    week = grid.lay_out(
        slots,
        first=start.cleaned_data.get("first", _FIRST),
        since=max(since, need.mandate.starts_on) if need else since,
        minutes=chosen.get("minutes", 0),
        repeat=chosen.get("repeat", 1),
    )
    audit.record_list(request.user, "schedule.view", planner.children, page="plan")
    mandated = {each.mandate.client for each in planner.needs}
    context = {
        "planner": planner,
        "need": need,
        "child": child,
        "problem": problem,
        "start": start,
        "terms": terms,
        "grid": week,
        # In August, this week is still empty.
        "first_day": max(since, min((slot.starts_on for slot in slots), default=since)),
        "days": [(WEEKDAYS_ABBR[day], schools) for day, schools in week.days.items()],
        "left": sum(each.slots for each in planner.needs),
        "unmandated": [each for each in planner.children if each not in mandated],
    }
    return render(request, "schedule/planner.html", context)


def _terms(
    request: SignedInRequest, need: Need | None, slots: dict[Slot, list[Client]], *, keep: bool
) -> TermsForm | None:
    """What she chose for this child, or else the mandate's terms and her room at that school."""
    if not need:
        return None
    if keep and request.POST.get("terms_of") == str(need.mandate.pk):
        return TermsForm(request.POST)
    school = fold(need.mandate.client.school)
    hers = (slot for slot in slots if slot.therapist_id == request.user.pk)
    rooms = [slot.place for slot in hers if fold(slots[slot][0].school) == school]
    room = max(sorted(rooms), key=rooms.count, default="")
    if "room" in request.POST and fold(request.POST.get("school", "")) == school:
        room = request.POST["room"]
    return TermsForm({"minutes": need.minutes, "repeat": need.repeat.value, "room": room})


def _cleaned(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise ValidationError(
            [f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items()]
        )
    return form.cleaned_data
