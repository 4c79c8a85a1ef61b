import uuid
from collections.abc import Collection
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.notes.models import LONGEST_NOTE, Note
from therapy.sessions.locks import open_visit


@transaction.atomic
def save_note(
    *,
    user: User,
    participant_id: UUID,
    text: str,
    based_on: UUID | None = None,
    revision: UUID | None = None,
    settled: Collection[str] = (),
) -> Note:
    """`based_on` is the revision she was editing; `settled`, the displaced ones she has seen."""
    if len(text) > LONGEST_NOTE:
        raise ValidationError(
            _("A note holds at most %(most)s characters.") % {"most": LONGEST_NOTE}
        )
    visit = open_visit(participant_id)
    note = Note.objects.filter(participant=visit).first() or Note(participant=visit)
    note.displaced = [each for each in note.displaced if each["revision"] not in settled]
    if note.text and note.revision != based_on and note.text not in text:
        note.displaced.append({"revision": str(note.revision), "text": note.text})
    note.text, note.revision = text, revision or uuid.uuid4()
    note.author, note.saved_at = user, timezone.now()
    note.save()
    audit.record(user, "note.save", visit.client_id, participant=visit.pk)
    return note
