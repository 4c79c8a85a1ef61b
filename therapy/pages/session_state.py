"""The JSON that fills the session screen. Times are milliseconds on the server's clock."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format

from therapy.accounts.models import Clinic, User
from therapy.catalog.models import Activity, Skill
from therapy.catalog.scales import Source
from therapy.goals.models import Goal, GoalState
from therapy.goals.queries import in_outline_order
from therapy.notes.content import draft_of
from therapy.notes.document import document_of
from therapy.sessions import clock
from therapy.sessions.cautions import cautions_for
from therapy.sessions.models import Participant, Result, Tap
from therapy.sessions.visits import missed_before

Json = dict[str, Any]


def session_state(user: User, clinic: Clinic, visits: Sequence[Participant]) -> Json:
    session = visits[0].session
    used = Result.objects.filter(participant__in=visits)
    activities = Activity.objects.in_use() | Activity.objects.filter(pk__in=used.values("activity"))
    skills = Skill.objects.in_use() | Skill.objects.filter(pk__in=used.values("skill"))
    return {
        "now": _ms(timezone.now()),
        "time_zone": clinic.time_zone,
        "forgotten_after": clock.FORGOTTEN_AFTER.total_seconds() * 1000,
        "hidden_assistance": clinic.hidden_assistance,
        "session": {
            "id": session.pk,
            "date": date_format(session.date, "D, M j, Y"),
            "started_at": _ms(session.started_at),
            "ended_at": _ms(session.ended_at),
            "pauses": [[_ms(each.started_at), _ms(each.ended_at)] for each in session.pauses.all()],
            "service": session.service,
            "place": session.place,
            "is_practice": session.is_practice,
            "therapist": session.seen_by,
            "is_mine": session.therapist_id == user.pk,
        },
        "visits": [_visit(visit, clinic) for visit in visits],
        "activities": [_activity(each) for each in activities.prefetch_related("skills")],
        "skills": list(skills.values("id", "name")),
        "phrases": list(user.phrases.values("section", "text")),
    }


def _visit(visit: Participant, clinic: Clinic) -> Json:
    client = visit.client
    logged = Q(pk__in=visit.results.values("goal"))
    goals = client.goals.filter(
        Q(state=GoalState.ACTIVE) | Q(closed_on__gt=visit.session.date) | logged
    )
    owed = missed_before(visit).select_related("session").in_order().reverse()[:6]
    missed = dict.fromkeys([*filter(None, [visit.makes_up]), *owed])
    return {
        "id": visit.pk,
        "name": str(client),
        "short_name": client.short_name,
        "url": client.get_absolute_url(),
        "precautions": client.precautions,
        "attendance": visit.attendance,
        "makes_up": visit.makes_up_id,
        "missed": [
            {"id": each.pk, "date": date_format(each.session.date, "M j")} for each in missed
        ],
        "started_at": _ms(visit.started_at),
        "ended_at": _ms(visit.ended_at),
        "minutes": visit.minutes,
        "cautions": cautions_for(visit),
        "removed": visit.voided_at is not None and visit.locked_at is None,
        "locked": visit.locked_at is not None,
        "goals": [_goal(goal) for goal in in_outline_order(goals)],
        "taps": [_tap(tap) for tap in visit.taps.select_related("result")],
        **_last_time(visit),
        "note": _note(visit, clinic),
    }


def _goal(goal: Goal) -> Json:
    return {
        "id": goal.pk,
        "title": goal.title,
        "measure": goal.measure,
        "higher_is_better": goal.higher_is_better,
        "on_screen": goal.source == Source.SCREEN,
        "measured_by": goal.measured_by_id,
        "attainment_levels": goal.attainment_levels,
    }


def _tap(tap: Tap) -> Json:
    result = tap.result
    return {
        "id": tap.pk,
        "kind": tap.kind,
        "at": _ms(tap.at),
        "assistance": tap.assistance,
        "values": tap.values,
        "undoes": tap.undoes_id,
        "target": {
            "goal": result.goal_id,
            "skill": result.skill_id,
            "activity": result.activity_id,
            "counter": result.counter,
            "settings": result.settings,
            "game": result.game_id,
        },
        "label": result.label,
        "settings_text": result.settings_text,
    }


def _last_time(visit: Participant) -> Json:
    """Her latest choices for this child: each activity's settings, and the skills she logged."""
    earlier = Result.objects.filter(
        participant__client=visit.client_id,
        participant__session__is_imported=False,
        source=Source.TABLE,
        observed=True,
    ).exclude(participant=visit)
    rows = earlier.order_by("-participant__started_at", "-first_tap")
    latest = list(rows.values_list("activity", "settings", "skill")[:60])
    return {
        "last_settings": {str(each): settings for each, settings, _ in reversed(latest) if each},
        "recent_skills": list(dict.fromkeys(skill for _, _, skill in latest if skill)),
    }


def _note(visit: Participant, clinic: Clinic) -> Json:
    if visit.locked_at:
        document = document_of(visit, clinic)
        return {
            "url": reverse("note", args=[visit.pk]),
            "plain_text": document.plain_text,
            "status": [*document.signatures, *document.flags],
        }
    draft = draft_of(visit, clinic)
    return {
        "format": draft.note.format,
        "typed": draft.note.sections,
        "suggested": draft.suggested,
        "revisions": draft.note.revisions,
        "displaced": draft.note.displaced,
        "objective_is_stale": draft.objective_is_stale,
        "timed": draft.content.timed,
        "digest": draft.content.digest,
    }


def _activity(activity: Activity) -> Json:
    return {
        "id": activity.pk,
        "name": activity.name,
        "picture": activity.picture,
        "url": activity.get_absolute_url(),
        "on_screen": bool(activity.game),
        "counters": activity.counters,
        "options": activity.options,
        "skills": [skill.pk for skill in activity.skills.all()],
    }


def _ms(moment: datetime | None) -> int | None:
    return None if moment is None else round(moment.timestamp() * 1000)
