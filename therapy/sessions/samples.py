"""Work samples: storing a photo, removing one, and finding a goal's."""

import hashlib
import uuid
from datetime import date, datetime
from io import BytesIO
from typing import NamedTuple
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _
from PIL import Image

from therapy.accounts.models import User
from therapy.accounts.pictures import pixels_of
from therapy.audit import services as audit
from therapy.audit.digests import digest_of, digest_of_fields
from therapy.db import bulk
from therapy.goals.models import Goal
from therapy.jobs import services as jobs
from therapy.sessions import rights
from therapy.sessions.guards import require_open
from therapy.sessions.models import Participant, SamplePicture, WorkSample
from therapy.sessions.queries import IN_A_VISIT_THAT_COUNTS
from therapy.sessions.rights import Right
from therapy.sessions.targets import Target

MOST_IN_A_VISIT = 30
_LARGEST, _THUMBNAIL = (1600, 1600), (320, 320)
# What a seal covers, with the pictures. Stored seals must match for ever.
_SEALED = (
    *("id", "participant_id", "goal_id", "skill_id", "activity_id", "counter"),
    *("user_id", "at", "is_late", "width", "height", "digest"),
)


class Photo(NamedTuple):
    jpeg: bytes
    thumbnail: bytes
    width: int
    height: int


def photo_from(data: bytes) -> Photo:
    """Encoded afresh, whatever the device did. It is slow, so call it before taking a lock."""
    picture = pixels_of(data, _LARGEST)
    jpeg, size = _encoded(picture), picture.size
    picture.thumbnail(_THUMBNAIL)
    return Photo(jpeg, _encoded(picture), *size)


def _encoded(picture: Image.Image) -> bytes:
    file = BytesIO()
    picture.save(file, "JPEG", quality=75, optimize=True)
    return file.getvalue()


def seal_of(sample: WorkSample, picture: SamplePicture) -> str:
    files = [hashlib.sha256(each).hexdigest() for each in (picture.jpeg, picture.thumbnail)]
    return digest_of([digest_of_fields(sample, _SEALED), *files])


@transaction.atomic
def add_sample(
    *,
    user: User,
    participant_id: UUID,
    target: Target,
    photo: Photo,
    at: datetime,
    sample_id: UUID | None = None,
    after_signing: bool = False,
) -> WorkSample:
    """With `after_signing` a signed visit takes it too, marked as outside the signature."""
    visit = Participant.objects.select_related("session").get(pk=participant_id)
    is_late = after_signing and bool(visit.locked_at) and not visit.voided_at
    if not is_late:
        require_open(visit)
    if target.goal and target.goal.client_id != visit.client_id:
        raise ValidationError(_("That goal is not this child’s."))
    if visit.samples.count() >= MOST_IN_A_VISIT:
        message = _("A visit holds at most %(most)s photos. Delete one first.")
        raise ValidationError(message % {"most": MOST_IN_A_VISIT})
    sample = WorkSample.objects.create(
        id=sample_id or uuid.uuid4(),
        participant=visit,
        goal=target.goal,
        skill=target.skill,
        activity=target.activity,
        counter=target.counter,
        label=target.label,
        user=user,
        at=at,
        is_late=is_late,
        width=photo.width,
        height=photo.height,
        digest=hashlib.sha256(photo.jpeg).hexdigest(),
    )
    picture = SamplePicture.objects.create(
        sample=sample, jpeg=photo.jpeg, thumbnail=photo.thumbnail
    )
    _record(user, "sample.late" if is_late else "sample.add", sample, seal=seal_of(sample, picture))
    return sample


def may_remove(user: User, sample: WorkSample, right: Right) -> bool:
    """`right` is hers over its visit."""
    needed = Right.LOG if sample.user_id == user.pk else Right.CORRECT
    return right >= needed and not _is_signed_for(sample)


def _is_signed_for(sample: WorkSample) -> bool:
    """Voiding the note frees it, so that a photo of the wrong child can always go."""
    visit = sample.participant
    return bool(visit.locked_at) and not (visit.voided_at or sample.is_late)


@transaction.atomic
def remove_sample(*, user: User, participant_id: UUID, sample_id: UUID) -> None:
    """Deletes it for good. Doing so twice is harmless."""
    found = WorkSample.objects.filter(participant=participant_id, pk=sample_id)
    if not (sample := found.select_related("participant__session").first()):
        return
    if _is_signed_for(sample):
        raise ValidationError(_("This photo is part of a signed note. Void the note to delete it."))
    if not may_remove(user, sample, rights.right_over(user, sample.participant)):
        raise rights.refusal(sample.participant.session)
    bulk.overwrite_deleted()
    _record(user, "sample.remove", sample)
    jobs.forget_files_of(sample.participant.client_id)
    sample.delete()


def _record(user: User, action: str, sample: WorkSample, **detail: str) -> None:
    visit = sample.participant
    audit.record(user, action, visit.client_id, participant=visit.pk, sample=sample.pk, **detail)


def samples_of(goal: Goal, *, until: date = date.max) -> QuerySet[WorkSample]:
    """Those of visits that count, oldest first. Each has its visit's `day`."""
    return (
        goal.samples.filter(IN_A_VISIT_THAT_COUNTS, participant__date__lte=until)
        .annotate(day=F("participant__date"))
        .order_by("day", "at", "id")
    )


def first_and_latest(goal: Goal, *, until: date = date.max) -> list[WorkSample]:
    """No sample, the only one, or two. The bytes of each are in `picture.jpeg`."""
    samples = samples_of(goal, until=until)
    if not (first := samples.first()):
        return []
    return list(dict.fromkeys([first, *samples.reverse()[:1]]))
