"""What a log says of each visit. The printed log, the sheet and the Copy buttons share it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Count, OuterRef, Subquery
from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, User
from therapy.clients.other_children import OtherChildren
from therapy.notes.content import is_stale, timed_lines, times_text
from therapy.notes.models import Note
from therapy.reports.attendance import NoteState, state_of
from therapy.sessions.models import Participant, ParticipantQuerySet


class Numbers(NamedTuple):
    user: User
    license_number: str
    npi: str

    @classmethod
    def of(cls, user: User, at: datetime) -> "Numbers":
        return cls(user, user.number_at("license_number", at), user.number_at("npi", at))


@dataclass(frozen=True)
class LogRow:
    visit: Participant
    times: str
    provider: str
    children_present: int
    made_up_on: date | None
    # Each {"code", "minutes", "units"}, as in a note. Empty until the visit has minutes.
    timed: list[dict[str, Any]]
    # Typed for a visit of another length and not yet checked, so left out of `timed`.
    timed_is_stale: bool
    note_state: NoteState

    @property
    def timed_minutes(self) -> int:
        return sum(line["minutes"] for line in self.timed)

    @property
    def provider_numbers(self) -> Numbers | None:
        """As they were at signing, or else when the visit was held or entered."""
        session, note = self.visit.session, getattr(self.visit, "note", None)
        held_at = session.started_at or session.entered_at
        at = note.signature.at if note and note.is_signed else held_at
        return Numbers.of(session.therapist, at) if session.therapist else None

    @property
    def cosigner_numbers(self) -> Numbers | None:
        signed = getattr(getattr(self.visit, "note", None), "cosignature", None)
        return Numbers.of(signed.user, signed.at) if signed else None


def log_rows(
    visits: ParticipantQuerySet, others_of: Callable[[UUID], OtherChildren]
) -> list[LogRow]:
    clinic, counted = Clinic.load(), Participant.objects.counted()
    present = counted.present().filter(session=OuterRef("session")).order_by().values("session")
    made_up = counted.making_up(OuterRef("pk")).filter(minutes__isnull=False)
    visits = visits.select_related(
        "session__therapist", "makes_up__session", "note__signature", "note__cosignature__user"
    ).annotate(
        children=Subquery(present.annotate(size=Count("pk")).values("size")),
        made_up_on=Subquery(made_up.values("date")[:1]),
    )
    entries = []
    for visit in visits:
        note: Note | None = getattr(visit, "note", None)
        frozen = note.signature.content if note and note.is_signed else None
        typed = note.timed if note else None
        stale = not frozen and visit.minutes is not None and is_stale(typed, visit.minutes)
        # What she has entered, or else the whole visit. A code that is only suggested is left out.
        unsigned = [] if stale or visit.minutes is None else timed_lines(visit, typed, clinic)
        others = others_of(visit.client_id)
        others.hide_in(visit.session)
        timed = frozen["timed"] if frozen else unsigned
        entries.append(
            LogRow(
                visit=visit,
                times=frozen["times"] if frozen else times_text(visit, clinic),
                provider=_provider(note) if note and frozen else visit.session.seen_by,
                children_present=visit.children or 0,  # type: ignore[attr-defined]
                made_up_on=visit.made_up_on,  # type: ignore[attr-defined]
                timed=others.hidden_in(timed, screened=bool(note and note.is_screened)),
                timed_is_stale=stale,
                note_state=state_of(note),
            )
        )
    return entries


def _provider(note: Note) -> str:
    content = note.signature.content
    text = (
        _("%(name)s\nSigned in their place by %(signer)s")
        if content.get("signed_for")
        else "%(name)s"
    )
    return text % {"name": content["therapist"], "signer": note.signature}
