"""How far a visit's note has come, in the words that every report uses."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from therapy.notes.models import Note

__all__ = ["NoteState", "state_of"]


class NoteState(models.TextChoices):
    NONE = "none", _("No note")
    DRAFT = "draft", _("Unsigned draft")
    IMPORTED = "imported", _("Imported, unsigned")
    WAITING = "waiting", _("Awaiting co-signature")
    SIGNED = "signed", _("Signed")
    VOID = "void", _("VOID")


def state_of(note: Note | None) -> NoteState:
    if note is None:
        return NoteState.NONE
    if note.is_imported:
        return NoteState.IMPORTED
    if not note.is_signed:
        return NoteState.DRAFT
    if note.participant.voided_at:
        return NoteState.VOID
    if note.signature.needs_cosign and not hasattr(note, "cosignature"):
        return NoteState.WAITING
    return NoteState.SIGNED
