"""Lengths and wall-clock times. All arithmetic is in UTC, so clock changes alter no length."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.sessions.models import Pause, Session

FORGOTTEN_AFTER = timedelta(hours=3)
LONGEST = timedelta(hours=12)


def is_forgotten(session: Session) -> bool:
    started_at = session.started_at
    return bool(started_at and session.is_running and timezone.now() - started_at > FORGOTTEN_AFTER)


def minutes_between(start: datetime, end: datetime, pauses: Iterable[Pause]) -> int:
    """Between the minutes that the clock showed, so that they agree with a note's times."""
    start, end = (each.astimezone(UTC).replace(second=0, microsecond=0) for each in (start, end))
    length = end - start
    for pause in pauses:
        overlap = min(pause.ended_at or end, end) - max(pause.started_at, start)
        length -= max(overlap, timedelta())
    return int(length.total_seconds() + 30) // 60


def moments_showing(day: date, wall: time, zone: ZoneInfo) -> list[datetime]:
    """When the clinic's clocks showed that time: twice as they go back, never as they go on."""
    readings = {
        datetime.combine(day, wall.replace(fold=fold), zone).astimezone(UTC) for fold in (0, 1)
    }
    return sorted(moment for moment in readings if moment.astimezone(zone).time() == wall)


def nearest_moment(wall: time, near: datetime, zone: ZoneInfo) -> datetime:
    """A time typed with no date. One that repeats what the clock showed keeps its seconds."""
    local = near.astimezone(zone)
    if local.time().replace(second=0, microsecond=0) == wall:
        return near
    days = (local.date() + timedelta(days=shift) for shift in (-1, 0, 1))
    moments = [moment for day in days for moment in moments_showing(day, wall, zone)]
    nearest = min(moments, key=lambda moment: abs(moment - near))
    if abs(nearest - near) > timedelta(hours=13):
        raise skipped_time()
    return nearest


def skipped_time() -> ValidationError:
    return ValidationError(_("The clocks went forward that day, and skipped that time."))


def validate_span(start: datetime, end: datetime) -> None:
    length = end.astimezone(UTC) - start.astimezone(UTC)
    if length < timedelta():
        raise ValidationError(_("The end is before the start."))
    if length > LONGEST:
        raise ValidationError(_("That is over 12 hours. Enter the time that it really ended."))
    # A minute's grace: her watch and the server's clock need not agree.
    if end > timezone.now() + timedelta(minutes=1):
        raise ValidationError(_("That time is in the future."))
