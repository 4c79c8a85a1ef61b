"""What each type of entry does. The types and their fields are listed in docs/architecture.md."""

from collections.abc import Callable
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.catalog.models import Activity, Skill
from therapy.clients.models import Client
from therapy.goals.models import Goal
from therapy.notes.services import save_note
from therapy.play import services as play
from therapy.sessions import services as sessions
from therapy.sessions import taps
from therapy.sessions.models import Participant, Session, TapKind
from therapy.sessions.targets import Target, observed_target
from therapy.sync.entry import Entry


def start(user: User, entry: Entry) -> None:
    visible = Client.objects.visible_to(user)
    seats = [(part.row("client", visible), part.id()) for part in entry.parts("participants")]
    sessions.start_session(
        user=user,
        session_id=entry.id("session"),
        clients=[client for client, _id in seats],
        participant_ids={client.pk: visit_id for client, visit_id in seats},
        at=entry.at,
    )


def end(user: User, entry: Entry) -> None:
    session = _session(user, entry)
    at, minutes = entry.at, entry.optional("minutes", int)
    if minutes is not None and session.started_at:
        if not 0 <= minutes <= sessions.LONGEST_SESSION_MINUTES:
            raise ValidationError(_("That is not a possible length for a session."))
        at = min(at, session.started_at + timedelta(minutes=minutes))
    play.finish_open_games(user=user, session=session, at=at)
    sessions.end_session(user=user, session_id=session.pk, at=at)


def practice(user: User, entry: Entry) -> None:
    is_practice = entry.get("is_practice", bool)
    sessions.set_practice(user=user, session=_session(user, entry), is_practice=is_practice)


def minutes(user: User, entry: Entry) -> None:
    visit = _visit(user, entry)
    sessions.correct_minutes(user=user, participant_id=visit.pk, minutes=entry.get("minutes", int))


def tap(user: User, entry: Entry) -> None:
    visit, kind = _visit(user, entry), entry.get("kind", str)
    if kind == TapKind.MEASURED:
        raise ValidationError(_("Only a game can record what the screen measured."))
    taps.record_tap(
        user=user,
        participant_id=visit.pk,
        tap_id=entry.id(),
        target=_target(visit, entry.part("target")),
        kind=kind,
        at=entry.at,
        assistance=entry.optional("assistance", int),
        values=entry.optional("values", dict),
    )


def undo(user: User, entry: Entry) -> None:
    taps.undo_tap(
        user=user,
        participant_id=_visit(user, entry).pk,
        tap_id=entry.id(),
        undoes=entry.id("undoes"),
        at=entry.at,
    )


def note(user: User, entry: Entry) -> None:
    save_note(
        user=user,
        participant_id=_visit(user, entry).pk,
        text=entry.get("text", str),
        based_on=entry.optional_id("based_on"),
        revision=entry.id(),
        settled=entry.optional("settled", list) or [],
    )


HANDLERS: dict[str, Callable[[User, Entry], None]] = {
    handler.__name__: handler for handler in (start, end, practice, minutes, tap, undo, note)
}
# These store a row with the entry's own id, so they need no receipt.
SELF_RECEIPTED = frozenset({"tap", "undo"})


def _visit(user: User, entry: Entry) -> Participant:
    return entry.row("participant", Participant.objects.visible_to(user))


def _session(user: User, entry: Entry) -> Session:
    visible = Session.objects.filter(participants__in=Participant.objects.visible_to(user))
    return entry.row("session", visible)


def _target(visit: Participant, fields: Entry) -> Target:
    goal = fields.optional_row("goal", Goal.objects.filter(client=visit.client_id))
    if game_id := fields.optional_id("game"):
        return play.target_for(game_id=game_id, participant=visit, goal=goal)
    return observed_target(
        goal=goal,
        skill=fields.optional_row("skill", Skill.objects.all()),
        counter=fields.optional("counter", str) or "",
        activity=fields.optional_row("activity", Activity.objects.all()),
        settings=fields.optional("settings", dict),
    )
