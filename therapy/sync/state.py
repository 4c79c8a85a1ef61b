"""The JSON that fills the session screen. Times are milliseconds on the server's clock."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Any

from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format, time_format

from therapy.accounts.models import Clinic, User
from therapy.catalog.models import Activity, Skill
from therapy.clients.models import Client
from therapy.clients.namesakes import namesakes_of
from therapy.clients.other_children import OtherChildren
from therapy.goals.models import in_use_on
from therapy.measures.scales import Source
from therapy.notes.consults import adults_around
from therapy.notes.content import draft_of
from therapy.notes.contributors import in_words
from therapy.notes.document import document_of
from therapy.schedule.occurrences import planned_minutes
from therapy.sessions import clock, rights, samples
from therapy.sessions.cautions import cautions_for
from therapy.sessions.models import Participant, Result, Service, Tap, WorkSample
from therapy.sessions.visits import missed_before
from therapy.sync.clocks import server_clock
from therapy.sync.goal_cards import goal_cards, usual_cue
from therapy.sync.models import Alias

Json = dict[str, Any]
DATE_FORMAT = "D, M j, Y"


def session_state(user: User, clinic: Clinic, visits: Sequence[Participant]) -> Json:
    session = visits[0].session
    is_mine = session.therapist_id == user.pk
    is_open = any(not (visit.locked_at or visit.voided_at) for visit in visits)
    aliases = Alias.objects.filter(stands_for__in=[session.pk, *(visit.pk for visit in visits)])
    return {
        **common_state(user, clinic, visits),
        **server_clock(),
        "clocks": {name: clock["offset"] for name, clock in session.clocks.items()},
        "clock_shift": session.clock_shift,
        "time_zone": session.zone(clinic).key,
        # Whether a tablet may hold it for work with no network.
        "may_keep": is_open and (session.is_running or session.date == clinic.today()),
        "signer": user.signature,
        "aliases": {str(each.pk): each.stands_for for each in aliases},
        "session": {
            "id": session.pk,
            "date": date_format(session.date, DATE_FORMAT),
            "day": session.date,
            "started_at": milliseconds(session.started_at),
            "ended_at": milliseconds(session.ended_at),
            "pauses": [
                [milliseconds(each.started_at), milliseconds(each.ended_at), each.pk]
                for each in session.pauses.all()
            ],
            "planned_minutes": planned_minutes(session.pk) if session.is_running else None,
            "planned": _planned_earlier(visits, clinic) if is_open else None,
            "service": session.service,
            "place": session.place,
            "is_practice": session.is_practice,
            "therapist": session.seen_by,
            "is_mine": is_mine,
            "may_change": rights.may_change_session(user, session),
            "may_end": rights.may_end(user, session),
        },
        "visits": [_visit(user, visit, clinic) for visit in visits],
    }


def _planned_earlier(visits: Sequence[Participant], clinic: Clinic) -> Json | None:
    """The planned times of an ended session that was started only after they were over."""
    session = visits[0].session
    plan = next(filter(None, (visit.appointment for visit in visits)), None)
    if not (plan and plan.day == session.date and session.started_at and session.ended_at):
        return None
    began = timezone.make_naive(session.started_at, session.zone(clinic))
    minutes = began > plan.start and planned_minutes(session.pk)
    if not minutes or began < (end := plan.start + timedelta(minutes=minutes)):
        return None
    text = "–".join(time_format(each.time(), "g:i A") for each in (plan.start, end))
    return {"start": f"{plan.start:%H:%M}", "end": f"{end:%H:%M}", "text": text}


def common_state(user: User, clinic: Clinic, visits: Sequence[Participant] = ()) -> Json:
    """The part that is about no child."""
    used = Result.objects.filter(participant__in=visits)
    activities = Activity.objects.in_use() | Activity.objects.filter(pk__in=used.values("activity"))
    skills = Skill.objects.in_use() | Skill.objects.filter(pk__in=used.values("skill"))
    return {
        "time_zone": clinic.time_zone,
        "forgotten_after": clock.FORGOTTEN_AFTER.total_seconds() * 1000,
        "hidden_assistance": clinic.hidden_assistance,
        "activities": [_activity(each) for each in activities.prefetch_related("skills")],
        "skills": list(skills.values("id", "name")),
        "phrases": list(user.phrases.values("section", "text")),
    }


def child_state(user: User, client: Client, day: date, visit: Participant | None = None) -> Json:
    """What the screen needs of a child, in `visit` or in one that has yet to start."""
    shown = in_use_on(day)
    owed = Participant.objects.awaiting_make_up().filter(client=client, date__lte=day)
    if visit:
        shown, owed = shown | Q(pk__in=visit.results.values("goal")), missed_before(visit)
    latest = owed.select_related("session").in_order().reverse()[:6]
    own = visit.makes_up if visit else None
    if visit and own and not (visit.is_present or owed.filter(pk=own.pk).exists()):
        own = None  # Missed here, and made up by another visit since.
    missed = dict.fromkeys([*filter(None, [own]), *latest])
    return {
        "name": namesakes_of(user).name(client),
        "short_name": client.short_name,
        "url": client.get_absolute_url(),
        "precautions": client.precautions,
        "missed": [
            {"id": each.pk, "date": date_format(each.session.date, "M j")} for each in missed
        ],
        "goals": goal_cards(client.goals.filter(shown).prefetch_related("criteria"), day, visit),
        **_last_time(client, visit),
    }


def _visit(user: User, visit: Participant, clinic: Clinic) -> Json:
    right = rights.right_over(user, visit)
    is_consult = visit.session.service == Service.CONSULTATION
    return {
        **child_state(user, visit.client, visit.session.date, visit),
        "id": visit.pk,
        "client": visit.client_id,
        "attendance": visit.attendance,
        "makes_up": visit.makes_up_id,
        "started_at": milliseconds(visit.started_at),
        "ended_at": milliseconds(visit.ended_at),
        "minutes": visit.minutes,
        "cautions": cautions_for(visit),
        "removed": visit.voided_at is not None and visit.locked_at is None,
        "removal": _removal(visit),
        "may_correct": right >= rights.Right.CORRECT,
        "may_sign": right >= rights.Right.SIGN,
        "locked": visit.locked_at is not None,
        "taps": [_tap(user, tap) for tap in visit.taps.select_related("result")],
        "photos": [_photo(user, each, right) for each in visit.samples.select_related("goal")],
        "note": _note(visit, clinic),
        "adults": adults_around(visit.client) if is_consult else None,
    }


def _removal(visit: Participant) -> Json | None:
    if not (visit.voided_at and visit.voided_by):
        return None
    when = date_format(timezone.localtime(visit.voided_at), "M j, Y, g:i A")
    return {"name": str(visit.voided_by), "when": when}


def _tap(user: User, tap: Tap) -> Json:
    result = tap.result
    return {
        "id": tap.pk,
        "kind": tap.kind,
        "at": milliseconds(tap.at),
        "assistance": tap.assistance,
        "values": tap.values,
        "undoes": tap.undoes_id,
        "by_another": tap.user_id != user.pk,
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


def _photo(user: User, sample: WorkSample, right: rights.Right) -> Json:
    return {
        "id": sample.pk,
        "at": milliseconds(sample.at),
        "target": {
            "goal": sample.goal_id,
            "skill": sample.skill_id,
            "activity": sample.activity_id,
            "counter": sample.counter,
        },
        "label": str(sample.goal or sample.label),
        "is_late": sample.is_late,
        "may_remove": samples.may_remove(user, sample, right),
    }


def _last_time(client: Client, visit: Participant | None) -> Json:
    """Her latest choices for this child: each activity's settings, her skills and her cue."""
    earlier = Result.objects.filter(
        participant__client=client,
        participant__session__is_imported=False,
        source=Source.TABLE,
        observed=True,
    )
    if visit:
        earlier = earlier.exclude(participant=visit)
    rows = earlier.order_by("-participant__date", "-participant__started_at", "-first_tap")
    latest = list(rows.values_list("activity", "settings", "skill", "cues")[:60])
    return {
        "last_settings": {str(each): settings for each, settings, *_ in reversed(latest) if each},
        "recent_skills": list(dict.fromkeys(skill for _, _, skill, _ in latest if skill)),
        "usual_cue": usual_cue(cues for *_, cues in latest),
    }


def _note(visit: Participant, clinic: Clinic) -> Json:
    if visit.locked_at:
        document = document_of(visit, clinic, OtherChildren.of(visit.client_id))
        return {
            "url": reverse("note", args=[visit.pk]),
            "plain_text": document.plain_text,
            "copied_url": reverse(
                "copied", args=[visit.client_id], query={"what": "note", "record": str(visit.pk)}
            ),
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
        "timed_follows": draft.timed_follows,
        "timed_is_stale": draft.timed_is_stale,
        "contributors": in_words(draft.content.contributors),
        "digest": draft.content.digest,
    }


def _activity(activity: Activity) -> Json:
    return {
        "id": activity.pk,
        "name": activity.name,
        "kind": activity.get_kind_display(),
        "picture": activity.picture,
        "url": activity.get_absolute_url(),
        "on_screen": bool(activity.game),
        "counters": activity.counters,
        "options": activity.options,
        "skills": [skill.pk for skill in activity.skills.all()],
    }


def milliseconds(moment: datetime | None) -> int | None:
    return None if moment is None else round(moment.timestamp() * 1000)
