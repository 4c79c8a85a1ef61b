"""Play and results with no names, ids, dates or typed words. research.toml lists all it holds."""

import hmac
import secrets
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from typing import Any
from uuid import UUID

from django.db.models import Min

from therapy.catalog.models import Activity, Skill
from therapy.exports.play_taps import play_taps
from therapy.exports.scope import Scope
from therapy.exports.tables import Column, ExportTable, described
from therapy.goals.models import Goal
from therapy.measures.samples import without_words
from therapy.play.models import Seat
from therapy.sessions.models import BaselineMark, Participant, ParticipantQuerySet, Result, Tap
from therapy.sessions.screen_results import FIRST_TRY

_Rows = Iterator[dict[str, Any]]
_OLDEST = 90
_BY_VISIT = ("participant__session__date", "participant__session__started_at", "participant_id")
_RENAMED = {"client_uuid": "child", "visit_id": "visit", "game_id": "game"}


class Research:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        # The key is never stored, so no pseudonym can be traced back to its id.
        self._key = secrets.token_bytes(32)
        seen = Participant.objects.counted().present().filter(client__in=scope.clients).order_by()
        self._first_days = dict(seen.values_list("client").annotate(Min("session__date")))
        entries: list[Skill | Activity] = [*Skill.objects.all(), *Activity.objects.all()]
        self._built_in = {each.pk: each for each in entries if not each.is_own}

    def tables(self) -> list[ExportTable]:
        sources = {
            "children": self._children,
            "visits": self._visits,
            "goals": self._goals,
            "results": self._results,
            "taps": self._taps,
            "games": self._games,
        }
        tables = [described("research", name, self._each(rows)) for name, rows in sources.items()]
        play = described("derived", "play_taps", self._each(self._play_taps))
        columns = [
            Column(_RENAMED[each.name], "pseudonym", "As in games.") if each.type == "id" else each
            for each in play.columns
        ]
        return [*tables, replace(play, columns=columns)]

    def _each(self, rows_of: Callable[[UUID], _Rows]) -> _Rows:
        # In the order of the pseudonyms: any other order could help to identify a child.
        for client_id in sorted(self._first_days, key=lambda each: str(self._alias(each))):
            for row in rows_of(client_id):
                yield row | {"child": self._alias(client_id)}

    def _children(self, client_id: UUID) -> _Rows:
        client, day = self._scope.clients.get(pk=client_id), self._first_days[client_id]
        age = None
        if born := client.birth_date:
            age = min(
                _OLDEST, day.year - born.year - (day.timetuple()[1:3] < born.timetuple()[1:3])
            )
        yield {"age_years": age, "dominant_hand": client.dominant_hand}

    def _visits(self, client_id: UUID) -> _Rows:
        for number, visit in enumerate(_seen(client_id).in_order().select_related("session"), 1):
            yield {
                "visit": self._alias(visit.pk),
                "day": self._day(client_id, visit.session.date),
                "number": number,
                "service": visit.session.service,
                "minutes": visit.minutes,
            }

    def _goals(self, client_id: UUID) -> _Rows:
        for goal in Goal.objects.filter(client=client_id).prefetch_related("criteria", "skills"):
            yield _taken(goal, "measure total higher_is_better source state") | {
                "goal": self._alias(goal.pk),
                "parent": self._alias(goal.parent_id),
                "skills": [self._entry(skill.pk) for skill in goal.skills.all()],
                "first_target": goal.criterion_on(date.min).confirmed_threshold,
                "start_day": self._day(client_id, goal.starts_on),
                "closed_day": self._day(client_id, goal.closed_on),
            }

    def _results(self, client_id: UUID) -> _Rows:
        marks = BaselineMark.objects.filter(participant__client=client_id)
        baselines = set(marks.values_list("goal", "participant"))
        results = Result.objects.filter(participant__in=_seen(client_id))
        for result in results.order_by(*_BY_VISIT, "first_tap").iterator():
            yield _taken(result, "source count seconds rating help cues") | {
                "samples": [without_words(each) for each in result.samples],
                "visit": self._alias(result.participant_id),
                "result": self._alias(result.pk),
                "goal": self._alias(result.goal_id),
                "skill": self._entry(result.skill_id),
                "activity": self._entry(result.activity_id),
                "counter": self._counter(result),
                "game": self._alias(result.game_id),
                "is_baseline": (result.goal_id, result.participant_id) in baselines,
                **(_taken(result, "successes trials") if result.trials else {}),
            }

    def _taps(self, client_id: UUID) -> _Rows:
        taps = Tap.objects.filter(participant__in=_seen(client_id)).order_by(*_BY_VISIT, "position")
        times = ("at", "participant__started_at", "participant__ended_at")
        names = ("participant", "result", "position", "kind", "assistance", "undoes__position")
        for tap in taps.values(*names, *times, "values").iterator():
            at, start, end = (tap[name] for name in times)
            during = start and start <= at <= (end or at)
            figures = ("successes", "trials", "count", "seconds", "rating", "cue")
            yield {name: tap["values"].get(name) for name in figures} | {
                **{name: tap[name] for name in ("position", "kind", "assistance")},
                "visit": self._alias(tap["participant"]),
                "result": self._alias(tap["result"]),
                "undoes": tap["undoes__position"],
                "second": round((at - start).total_seconds(), 1) if during else None,
            }

    def _games(self, client_id: UUID) -> _Rows:
        seats = Seat.objects.filter(participant__in=_seen(client_id)).select_related("game")
        for seat in seats.order_by("game__started_at").iterator(chunk_size=20):
            yield _taken(seat.game, "engine rules_version settings level pace played_ms") | {
                "visit": self._alias(seat.participant_id),
                "game": self._alias(seat.game_id),
                "method": seat.method_used,
            }

    def _play_taps(self, client_id: UUID) -> _Rows:
        for row in play_taps(Seat.objects.filter(participant__in=_seen(client_id))):
            yield row | {name: self._alias(row[name]) for name in _RENAMED}

    def _alias(self, thing: object) -> str | None:
        # It starts with a letter, so that no spreadsheet takes it for a number.
        digest = hmac.digest(self._key, str(thing).encode(), "sha256")
        return f"p{digest[:8].hex()}" if thing else None

    def _entry(self, entry_id: UUID | None) -> str | None:
        return (
            self._built_in[entry_id].slug if entry_id in self._built_in else self._alias(entry_id)
        )

    def _counter(self, result: Result) -> str | None:
        activity = result.activity_id and self._built_in.get(result.activity_id)
        is_known = isinstance(activity, Activity) and activity.counter(result.counter)
        if is_known or result.counter in ("", FIRST_TRY):
            return result.counter
        return self._alias((result.activity_id, result.counter))

    def _day(self, client_id: UUID, day: date | None) -> int | None:
        return (day - self._first_days[client_id]).days if day else None


def _seen(client_id: UUID) -> ParticipantQuerySet:
    return Participant.objects.counted().present().filter(client=client_id)


def _taken(row: object, names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names.split()}
