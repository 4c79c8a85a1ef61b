"""What looks wrong about a visit. Each may be right, so none stops her."""

from datetime import timedelta

from django.utils import timezone
from django.utils.formats import date_format, time_format
from django.utils.translation import gettext as _

from therapy.goals.measures import Measure
from therapy.sessions.models import PRESENT, Participant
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
    if timezone.localdate(session.entered_at) - session.date > _LONG_AGO:
        found.append(
            _("This is dated %(day)s. If that is wrong, remove the visit and enter it again.")
            % {"day": date_format(session.date)}
        )
    if _also_marked_missed(visit):
        found.append(
            _("A session is also marked as missed that day. If it was this one, remove that mark.")
        )
    untimed = visit.results.filter(goal__measure=Measure.RATE, count__isnull=False, seconds=None)
    found += [
        _("“%(goal)s” was counted with no timer. Correct it to give the time that it took.")
        % {"goal": title}
        for title in untimed.values_list("goal__title", flat=True)
    ]
    return found


def _also_marked_missed(visit: Participant) -> bool:
    missed = Participant.objects.counted().exclude(attendance__in=PRESENT).exclude(make_ups=visit)
    return missed.filter(
        client=visit.client_id,
        date=visit.date,
        session__service=visit.session.service,
    ).exists()
