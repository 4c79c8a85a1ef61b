"""Stores a tap, under the per-visit lock where that is enough."""

from functools import partial
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.catalog.models import Activity, Skill
from therapy.clients.models import VISIBLE, as_viewer
from therapy.db import locks, plain
from therapy.goals.models import Goal
from therapy.play import services as play
from therapy.sessions import rights, taps
from therapy.sessions.models import Participant, Session, Tap, TapKind
from therapy.sessions.targets import Target, observed_target
from therapy.sync.entry import Entry

_VISIT = f"""
    SELECT {plain.columns(Participant)}, {plain.columns(Session)},
        EXISTS (SELECT 1 FROM therapy_tap WHERE id = %s)
    FROM therapy_participant JOIN therapy_session ON therapy_session.id = session_id
    WHERE therapy_participant.id = %s AND client_id IN ({VISIBLE})
"""
_GOAL = f"SELECT {plain.columns(Goal)} FROM therapy_goal WHERE id = %s AND client_id = %s"
_ACTIVITY = f"SELECT {plain.columns(Activity)} FROM therapy_activity WHERE id = %s"


def tap(user: User, entry: Entry) -> None:
    find_visit = partial(_find_visit, user, entry)
    # The visit is read under its lock, so the session cannot end between the check and the write.
    with locks.visit_lock(entry.id("participant")):
        visit = entry.found("participant", find_visit)
        if not _needs_global_lock(entry, visit):
            _store(user, entry, visit)
            return
    with transaction.atomic():
        _store(user, entry, entry.found("participant", find_visit))


def _needs_global_lock(entry: Entry, visit: Participant) -> bool:
    return (
        visit.pk != entry.id("participant")  # named by an alias, so another id was locked
        or not visit.session.is_running  # a late tap also writes to the audit trail
        or entry.clock.has_drifted(visit.session)  # the session's clock will be corrected
    )


def _find_visit(user: User, entry: Entry, visit_id: UUID) -> Any:
    """With its session, and whether the `tap_is_stored` already."""
    if found := plain.row(_VISIT, entry.id(), visit_id, *as_viewer(user)):
        visit: Any = plain.take(Participant, found)
        visit.session, visit.tap_is_stored = plain.take(Session, found), next(found)
        return visit
    # The wider search reads the audit trail, and few taps need it.
    visits = rights.within_reach(user, entry.at).filter(pk=visit_id).select_related("session")
    return visits.annotate(tap_is_stored=Exists(Tap.objects.filter(pk=entry.id()))).first()


def _store(user: User, entry: Entry, visit: Any) -> None:
    if (kind := entry.get("kind", str)) == TapKind.MEASURED:
        raise ValidationError(_("Only a game can record what the screen measured."))
    if not visit.tap_is_stored:
        values = entry.optional("values", dict)
        if kind == TapKind.CORRECTION or (
            kind == TapKind.SAMPLE and _is_anothers_sample(user, visit, values or {})
        ):
            rights.require(user, visit, rights.Right.CORRECT)
        taps.add_tap(
            user=user,
            visit=visit,
            tap_id=entry.id(),
            target=target_in(visit, entry.part("target")),
            kind=kind,
            # Registering a device's clock needs the global lock. Opening the screen has done it.
            at=entry.at_in(visit.session, register=False),
            assistance=entry.optional("assistance", int),
            values=values,
        )


def _is_anothers_sample(user: User, visit: Participant, values: dict[str, Any]) -> bool:
    theirs = visit.taps.filter(kind=TapKind.SAMPLE).exclude(user=user)
    return any(each["id"] == values.get("id") for each in theirs.values_list("values", flat=True))


def target_in(visit: Participant, fields: Entry) -> Target:
    def goal_of_child(goal_id: UUID) -> Goal | None:
        return plain.first(Goal, _GOAL, goal_id, visit.client_id)

    try:
        goal = fields.found("goal", goal_of_child) if fields.optional_id("goal") else None
    except ValidationError as refusal:
        if refusal.code != "not_found":
            raise
        text = _("This child has no such goal. If it was deleted, log these under another.")
        raise ValidationError(text, refusal.code) from None
    if game_id := fields.optional_id("game"):
        return play.target_for(game_id=game_id, participant=visit, goal=goal)
    find_activity = partial(plain.first, Activity, _ACTIVITY)
    has_activity = fields.optional_id("activity")
    return observed_target(
        goal=goal,
        skill=fields.optional_row("skill", Skill.objects.all()),
        counter=fields.optional("counter", str) or "",
        activity=fields.found("activity", find_activity) if has_activity else None,
        settings=fields.optional("settings", dict),
    )
