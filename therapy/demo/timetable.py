"""The weekly schedule, its closures and the mandates behind it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta

from therapy.accounts.models import User
from therapy.demo.children import Child
from therapy.demo.profiles import script
from therapy.demo.sessions import MINUTES, PLACE
from therapy.demo.stage import Stage
from therapy.schedule import one_offs
from therapy.schedule.days_off import add_closure
from therapy.schedule.mandates import add_mandate
from therapy.schedule.models import DayKind, Per, Repeat
from therapy.schedule.occurrences import load_schedule
from therapy.schedule.periods import DAY, monday_of
from therapy.schedule.planning import add_slot, usual_service

WEEK = timedelta(weeks=1)
TIMES = [
    time.fromisoformat(each)
    for each in [
        "08:15",
        "08:50",
        "09:25",
        "10:00",
        "10:35",
        "11:10",
        "12:30",
        "13:05",
        "13:40",
        "14:15",
        "14:50",
    ]
]
AFTER_SCHOOL = time(15, 30)


@dataclass(frozen=True)
class WeeklySlot:
    """A place in the week."""

    user: User
    children: list[Child]
    weekday: int
    wall: time
    repeat: Repeat


def book(stage: Stage, children: Sequence[Child]) -> list[WeeklySlot]:
    """Fills the weekdays in turn, from today's, so the first child is due today."""
    parties: dict[object, tuple[User, list[Child], Repeat]] = {}
    for child in children:
        profile, is_hers = child.profile, child.therapist == stage.staff.therapist
        user = stage.staff.assistant if is_hers and profile.seen_by_assistant else child.therapist
        parties.setdefault(child.party, (user, [], Repeat.WEEKLY))[1].append(child)
    for user, party, _repeat in list(parties.values()):
        if len(party) > 1 and party[0].profile.also_alone:
            parties[party[0]] = (user, party[:1], Repeat.EVERY_OTHER)
    bookings, taken = [], defaultdict[User, int](int)
    for user, party, repeat in parties.values():
        row, column = divmod(taken[user], 5)
        wall = TIMES[(2 + 3 * row + 4 * column + 2 * (user != party[0].therapist)) % len(TIMES)]
        bookings.append(WeeklySlot(user, party, (stage.today.weekday() + column) % 5, wall, repeat))
        taken[user] += 1
    return bookings


def put_on_schedule(booking: WeeklySlot, since: date) -> None:
    add_slot(
        user=booking.user,
        clients=[child.client for child in booking.children],
        starts_on=since,
        weekday=booking.weekday,
        time=booking.wall,
        minutes=MINUTES,
        place=PLACE,
        repeat=booking.repeat,
    )
    for child in booking.children:
        # Three sessions a month leave room for a holiday; a weekly mandate leaves none.
        per = Per(child.profile.mandate)
        sessions = 3 if per == Per.MONTH and booking.repeat == Repeat.WEEKLY else 1
        add_mandate(
            user=child.therapist,
            client=child.client,
            service=usual_service(len(booking.children)),
            minutes=sessions * MINUTES,
            per=per,
            starts_on=since,
        )


def holidays(year: int) -> Iterator[tuple[date, date, str]]:
    memorial_day, labor_day = monday_of(date(year, 5, 31)), monday_of(date(year, 9, 7))
    thanksgiving = date(year, 11, 22) + (3 - date(year, 11, 22).weekday()) % 7 * DAY
    yield memorial_day, memorial_day, "Memorial Day"
    yield date(year, 7, 4), date(year, 7, 4), "Independence Day"
    yield labor_day, labor_day, "Labor Day"
    yield thanksgiving, thanksgiving + DAY, "Thanksgiving"
    yield date(year, 12, 24), date(year + 1, 1, 1), "Winter break"


def add_holidays(stage: Stage, since: date) -> None:
    """None covers today: whatever the date, a visitor finds a working day."""
    today = stage.today
    user, kind = stage.staff.therapist, DayKind.HOLIDAY
    for year in range(since.year - 1, today.year + 1):
        for first, last, reason in holidays(year):
            if since <= last < today:
                add_closure(user=user, kind=kind, starts_on=first, ends_on=last, reason=reason)


def add_coming_changes(stage: Stage) -> None:
    user = stage.staff.therapist
    add_closure(
        user=user,
        starts_on=monday_of(stage.today) + 2 * WEEK,
        school=script()["schools"][1],
        reason="Staff training day",
    )
    coming = load_schedule(user, stage.today + DAY, stage.today + WEEK).occurrences
    for occurrence in coming[:1]:
        one_offs.move(
            user=user,
            occurrence=occurrence,
            date=occurrence.date,
            time=AFTER_SCHOOL,
            minutes=occurrence.minutes,
            place="Library",
        )
