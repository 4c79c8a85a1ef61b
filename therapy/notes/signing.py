"""Signing, and the only things that can happen to a note afterwards."""

from dataclasses import asdict, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, Role, User
from therapy.audit import services as audit
from therapy.audit.digests import digest_of_fields
from therapy.clients.other_children import OtherChildren
from therapy.notes.content import NoteDraft, draft_of
from therapy.notes.models import (
    CONSULT_SECTIONS,
    Addendum,
    Attestation,
    Cosignature,
    Note,
    Signature,
    Voiding,
)
from therapy.notes.queries import notes_to_cosign
from therapy.notes.services import validate_timed
from therapy.sessions.guards import lock_visit, open_visit, void_visit
from therapy.sessions.models import Participant, Service
from therapy.sessions.rights import Right, right_over

# The action that seals each kind of row.
SEALED_BY: dict[type[Attestation], str] = {
    Signature: "note.sign",
    Cosignature: "note.cosign",
    Addendum: "note.addendum",
    Voiding: "note.void",
}
# What a seal covers. Stored seals must match for ever, so never change these.
_OWN_FIELDS: dict[type[Attestation], tuple[str, ...]] = {
    Signature: ("content", "needs_cosign"),
    Cosignature: (),
    Addendum: ("text",),
    Voiding: ("reason",),
}


def seal_of(row: Attestation) -> str:
    """The row's random id is nowhere in the trail, so erased words cannot be guessed from this."""
    return digest_of_fields(
        row, ("id", "note_id", "user_id", "name", "at", *_OWN_FIELDS[type(row)])
    )


@transaction.atomic
def sign_note(
    *,
    user: User,
    participant_id: UUID,
    seen: str | None = None,
    names_checked: bool = False,
    at: datetime | None = None,
) -> Note:
    """`seen` is the digest of the content on her screen: she signs that, or nothing.

    With `names_checked`, here and below, she has said that a lone name is not the other child.
    """
    visit, clinic, at = open_visit(participant_id), Clinic.load(), at or timezone.now()
    draft = draft_of(visit, clinic)
    if seen is not None and seen != draft.content.digest:
        raise ValidationError(_("The note or its results just changed. Read it, then sign again."))
    _check_ready(user, visit, draft)
    texts = [*draft.content.sections.values(), *(line["code"] for line in draft.content.timed)]
    OtherChildren.of(visit.client_id).refuse_in(*texts, names_checked=names_checked)
    note = draft.note
    note.author, note.saved_at = user, at
    signed_for = "" if visit.session.therapist_id == user.pk else visit.session.seen_by
    # An assistant's note for a session that she did not run always needs a co-signature.
    is_checked = clinic.assistants_need_cosign or bool(signed_for)
    note.awaits_cosign = user.role == Role.ASSISTANT and is_checked
    note.save()
    signature = Signature.objects.create(
        note=note,
        content=asdict(replace(draft.content, signed_for=signed_for)),
        needs_cosign=note.awaits_cosign,
        is_screened=True,
        **_by(user, at),
    )
    lock_visit(user=user, visit=visit, at=at)
    _seal(signature, visit)
    return note


@transaction.atomic
def cosign_note(*, user: User, note: Note, at: datetime | None = None) -> None:
    visit = _signed_visit(note)
    if Cosignature.objects.filter(note=note, user=user).exists():
        return
    if not notes_to_cosign(user).filter(pk=note.pk).exists():
        raise ValidationError(_("This note is not waiting for your signature."))
    Note.objects.filter(pk=note.pk).update(awaits_cosign=False)
    _seal(Cosignature.objects.create(note=note, **_by(user, at)), visit)


@transaction.atomic
def add_addendum(
    *,
    user: User,
    note: Note,
    text: str,
    names_checked: bool = False,
    at: datetime | None = None,
) -> None:
    """The same words from the same user are added once, however often the form is sent."""
    visit = _signed_visit(note)
    if Addendum.objects.filter(note=note, user=user, text=text.strip()).exists():
        return
    if visit.voided_at:
        raise ValidationError(_("This note is void, so nothing can be added to it."))
    if not text.strip():
        raise ValidationError(_("Write the addendum first."))
    OtherChildren.of(visit.client_id).refuse_in(text, names_checked=names_checked)
    added = Addendum.objects.create(note=note, text=text.strip(), is_screened=True, **_by(user, at))
    _seal(added, visit)


def may_void(user: User, note: Note) -> bool:
    return user.can_plan or note.signature.user_id == user.pk


@transaction.atomic
def void_note(
    *, user: User, note: Note, reason: str, names_checked: bool = False, at: datetime | None = None
) -> None:
    visit = _signed_visit(note)
    if visit.voided_at:
        return
    if not may_void(user, note):
        raise ValidationError(_("Only its signer or a therapist can void a note."))
    if not reason.strip():
        raise ValidationError(_("Give the reason."))
    OtherChildren.of(visit.client_id).refuse_in(reason, names_checked=names_checked)
    voiding = Voiding.objects.create(
        note=note, reason=reason.strip(), is_screened=True, **_by(user, at)
    )
    Note.objects.filter(pk=note.pk).update(awaits_cosign=False)
    void_visit(user=user, visit=visit, at=voiding.at)
    _seal(voiding, visit)


def _check_ready(user: User, visit: Participant, draft: NoteDraft) -> None:
    session = visit.session
    problems = (
        (right_over(user, visit) < Right.SIGN, _("Only the person who ran the session can sign.")),
        (session.is_running, _("End the session before you sign.")),
        (session.is_practice, _("A practice session has no note to sign.")),
        (not visit.is_present, _("A missed session has no note to sign.")),
        (
            session.service == Service.CONSULTATION
            and not all(draft.content.sections[each].strip() for each in CONSULT_SECTIONS),
            _("Say who you consulted with, and about what."),
        ),
        (not draft.content.headed_sections, _("The note is empty.")),
        (draft.note.displaced, _("First keep or discard the text from the other device.")),
        (
            draft.objective_is_stale,
            _("The results changed after you edited them. Check that part."),
        ),
    )
    for found, message in problems:
        if found:
            raise ValidationError(message)
    validate_timed(draft.content.timed_minutes, visit.minutes)
    if draft.timed_is_stale:
        raise ValidationError(_("The visit’s length changed. Check the minutes of its codes."))


def _signed_visit(note: Note) -> Participant:
    if not note.is_signed:
        raise ValidationError(_("This note is not signed yet."))
    return Participant.objects.get(pk=note.participant_id)


def _seal(row: Attestation, visit: Participant) -> None:
    action = SEALED_BY[type(row)]
    audit.record(row.user, action, visit.client_id, participant=visit.pk, digest=seal_of(row))


def _by(user: User, at: datetime | None) -> dict[str, Any]:
    return {"user": user, "name": user.signature, "at": at or timezone.now()}
