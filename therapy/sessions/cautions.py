"""Warnings about a visit that looks wrong. It may be right, so none blocks signing."""

from datetime import timedelta

from django.utils import timezone
from django.utils.formats import date_format, time_format
from django.utils.translation import gettext as _

from therapy.measures import MEASURES
from therapy.sessions.models import Attendance, Participant, Service
from therapy.sessions.queries import overlapping

_LONG_MINUTES = 120
_LONG_AGO = timedelta(days=60)


def cautions_for(visit: Participant) -> list[str]:
    session = visit.session
    found: list[str] = []
    if visit.locked_at or visit.voided_at or session.is_practice or not visit.is_present:
        return found
    if others := overlapping(visit):
        times = (time_format(timezone.localtime(each.started_at), "g:i A") for each in others)
        found.append(
            _("This overlaps another session, which began at %(times)s. Check the times.")
            % {"times": ", ".join(times)}
        )
    if visit.minutes is not None and not 0 < visit.minutes <= _LONG_MINUTES:
        found.append(
            _("This visit is %(minutes)s minutes long. Check the times.")
            % {"minutes": visit.minutes}
        )
    if any(clock.get("in_doubt") for clock in session.clocks.values()):
        found.append(
            _("The computer slept, or its clock was changed, in this session. Check the times.")
        )
    if timezone.localdate(session.entered_at) - session.date > _LONG_AGO:
        found.append(
            _("This is dated %(day)s. If that is wrong, correct the date.")
            % {"day": date_format(session.date)}
        )
    if _was_made_up_as_missed(visit):
        found.append(
            _(
                "A session marked as missed that day has been made up. If it was this one, "
                "set the make-up’s attendance to Delivered, and the absence goes."
            )
        )
    if session.service == Service.CONSULTATION and visit.results.filter(observed=True).exists():
        found.append(_("This consult has results, which count toward the child’s progress."))
    rates = [key for key, each in MEASURES.items() if each.is_rate]
    untimed = visit.results.filter(goal__measure__in=rates, count__isnull=False, seconds=None)
    found += [
        _("“%(goal)s” was counted with no timer. Correct it to give the time that it took.")
        % {"goal": title}
        for title in untimed.values_list("goal__title", flat=True)
    ]
    return found


def _was_made_up_as_missed(visit: Participant) -> bool:
    """Any other absence has given way to the visit, or is for another appointment."""
    if visit.planned_on or visit.makes_up_id:
        return False
    make_ups = Participant.objects.counted().filter(attendance=Attendance.MAKE_UP)
    return make_ups.filter(
        makes_up__client=visit.client_id,
        makes_up__date=visit.date,
        makes_up__session__service=visit.session.service,
    ).exists()
