"""Writes drafts. What happens from signing on is in `signing`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.notes.content import note_of, observed_results
from therapy.notes.models import (
    CONSULT_SECTIONS,
    LONGEST_CONSULT_LINE,
    LONGEST_TEXT,
    Note,
    NoteFormat,
    Section,
)
from therapy.notes.objective import draft_objective
from therapy.sessions.guards import open_visit
from therapy.sessions.rights import Right, require, right_over

_MOST_CODES = 8
_LONGEST_CODE = 40


@transaction.atomic
def save_note(
    *,
    user: User,
    participant_id: UUID,
    text: str | None,
    section: str = Section.ASSESSMENT,
    editor: str = "server",
    count: int = 0,
    based_on: str = "",
    basis: str | None = None,
    at: datetime | None = None,
) -> Note:
    """Saves one section; None hands it back to its suggestion.

    `editor` names one open page and `count` orders its saves. `based_on` is the revision that
    the page loaded. Text that someone else wrote since then is set aside, never lost.
    `basis` is the drafted objective that she began from, which the results may have left behind.
    """
    if section not in Section.values:
        raise ValidationError(_("A note has no such section."))
    longest = LONGEST_CONSULT_LINE if section in CONSULT_SECTIONS else LONGEST_TEXT
    if text is not None and len(text) > longest:
        raise ValidationError(_("A section holds at most %(most)s characters.") % {"most": longest})
    visit = open_visit(participant_id)
    if text and Right.LOG <= right_over(user, visit) < Right.SIGN:
        return _offer(user, note_of(visit), section, text, editor)
    with _editing(user, participant_id, at) as note:
        stored, revision = note.sections.get(section), note.revisions.get(section, "")
        last_editor, _colon, last_count = revision.rpartition(":")
        if last_editor == editor and int(last_count) > count:
            return note
        if last_editor != editor or note.author_id != user.pk:
            # Once for each open page: an event for every few keystrokes would flood the trail.
            _record(user, note, "note.edit", section=section)
        if last_editor != editor and stored and revision != based_on and stored not in (text or ""):
            note.displaced.append({"id": revision, "section": section, "text": stored})
        if section == Section.OBJECTIVE and (stored is None or basis is not None):
            note.objective_basis = _suggested_objective(note) if basis is None else basis
        note.revisions[section] = f"{editor}:{count}"
        note.sections.pop(section, None)
        if text is not None:
            note.sections[section] = text
        return note


def _offer(user: User, note: Note, section: str, text: str, editor: str) -> Note:
    """A colleague's text waits beside the draft, under her name, for whoever signs it.

    Her screen does not offer the draft, but her tablet may have queued text while it did.
    """
    others = [each for each in note.displaced if (each["section"], each["id"]) != (section, editor)]
    if len(others) == len(note.displaced):
        _record(user, note, "note.offer", section=section)
    added = text.removeprefix(note.sections.get(section, "")).strip()
    offer = {"id": editor, "section": section, "text": added, "by": user.signature}
    note.displaced = [*others, offer] if added else others
    if note._state.adding:
        note.author, note.saved_at = note.participant.session.therapist, timezone.now()
    note.save()
    return note


def settle_displaced(*, user: User, participant_id: UUID, section: str, revision: str) -> None:
    with _editing(user, participant_id) as note:
        note.displaced = [
            each for each in note.displaced if (each["section"], each["id"]) != (section, revision)
        ]
        _record(user, note, "note.settle", section=section)


def confirm_objective(*, user: User, participant_id: UUID, basis: str) -> None:
    """She has checked her own wording against `basis`, the drafted objective on her screen."""
    with _editing(user, participant_id) as note:
        note.objective_basis = basis
        _record(user, note, "note.confirm_objective")


def set_format(*, user: User, participant_id: UUID, note_format: str) -> None:
    if note_format not in NoteFormat.values:
        raise ValidationError(_("A note is SOAP or narrative."))
    with _editing(user, participant_id) as note:
        note.format = note_format
        _record(user, note, "note.format", format=note_format)


def set_timed(
    *,
    user: User,
    participant_id: UUID,
    lines: Sequence[tuple[str, int | None]],
    visit_minutes: int | None = None,
) -> None:
    """Each line is her own code, which may be blank, and its timed minutes.

    One line may have None, for the rest of the visit however long that turns out to be.
    `visit_minutes` is the length that was on her screen.
    """
    if len(lines) > _MOST_CODES or any(len(code) > _LONGEST_CODE for code, _minutes in lines):
        raise ValidationError(_("A note has at most 8 codes, of 40 characters each."))
    if any((minutes or 0) < 0 for _code, minutes in lines):
        raise ValidationError(_("Minutes cannot be negative."))
    following = {code.strip() for code, minutes in lines if minutes is None}
    if len(following) > 1:
        raise ValidationError(_("Give the minutes of every code, or of all but one."))
    by_code: dict[str, int] = {}
    for code, minutes in lines:  # one code is one line, or its units would be split
        by_code[code.strip()] = by_code.get(code.strip(), 0) + (minutes or 0)
    with _editing(user, participant_id) as note:
        seen = note.participant.minutes if visit_minutes is None else visit_minutes
        if list(by_code.values()) == [seen]:  # one code for the whole visit
            following = set(by_code)
        typed = {code: minutes for code, minutes in by_code.items() if code not in following}
        validate_timed(sum(typed.values()), note.participant.minutes)
        note.timed = [
            {"code": code, "minutes": typed.get(code), "visit_minutes": seen} for code in by_code
        ]
        timed = note.participant.minutes if following else sum(typed.values())
        _record(user, note, "note.timed", minutes=timed)


def validate_timed(timed: int, total: int | None) -> None:
    if timed > (total or 0):
        raise ValidationError(
            _("%(timed)s timed minutes are more than the visit’s %(total)s.")
            % {"timed": timed, "total": total or 0}
        )


@contextmanager
def _editing(user: User, participant_id: UUID, at: datetime | None = None) -> Iterator[Note]:
    with transaction.atomic():
        visit = open_visit(participant_id)
        require(user, visit, Right.SIGN)
        note = note_of(visit)
        yield note
        note.author, note.saved_at = user, at or timezone.now()
        note.save()


def _suggested_objective(note: Note) -> str:
    return draft_objective(note.participant, observed_results(note.participant))


def _record(user: User, note: Note, action: str, **detail: Any) -> None:
    visit = note.participant
    audit.record(user, action, visit.client_id, participant=visit.pk, **detail)
