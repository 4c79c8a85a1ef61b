"""A note's whole content: what she sees before she signs, and what signing freezes."""

from dataclasses import asdict, dataclass
from typing import Any

from django.utils import timezone
from django.utils.formats import date_format, time_format

from therapy.accounts.models import Clinic
from therapy.audit.models import digest_of
from therapy.notes.models import Note, NoteFormat, Section, headed_sections
from therapy.notes.objective import draft_objective
from therapy.sessions.models import Participant, Result, Service
from therapy.stats.units import eight_minute_units

_FIGURES = ("source", "successes", "trials", "count", "seconds", "rating", "help", "cues")


@dataclass(frozen=True)
class NoteContent:
    """Plain values only. It is stored as JSON, so add fields with defaults and never rename one."""

    child: str
    external_id: str
    birth_date: str
    date: str
    times: str
    therapist: str
    service: str
    place: str
    attendance: str
    makes_up: str
    format: str
    sections: dict[str, str]
    total_minutes: int | None
    # Each {"code", "minutes", "units"}; units are null where the clinic counts none.
    timed: list[dict[str, Any]]
    # Each result's title and totals.
    figures: list[dict[str, Any]]

    @property
    def headed_sections(self) -> list[tuple[str, str]]:
        return headed_sections(self.format, self.sections)

    @property
    def timed_minutes(self) -> int:
        return sum(line["minutes"] for line in self.timed)

    @property
    def digest(self) -> str:
        return digest_of(asdict(self))


@dataclass(frozen=True)
class Draft:
    """An unsigned note, with suggestions standing in for what she has not typed."""

    note: Note
    content: NoteContent
    suggested: dict[str, str]

    @property
    def objective_is_stale(self) -> bool:
        edited = Section.OBJECTIVE in self.note.sections
        return edited and self.note.objective_basis != self.suggested[Section.OBJECTIVE]


def note_of(visit: Participant) -> Note:
    """The visit's note, or an unsaved one in the format that its therapist used last."""
    if note := Note.objects.filter(participant=visit).first():
        return note
    hers = Note.objects.filter(author=visit.session.therapist_id).order_by("saved_at")
    last_format = hers.values_list("format", flat=True).last()
    return Note(participant=visit, format=last_format or NoteFormat.SOAP)


def draft_of(visit: Participant, clinic: Clinic) -> Draft:
    note, earlier, results = note_of(visit), _previous_notes(visit), observed_results(visit)
    plans = (each.texts[Section.PLAN] for each in earlier if Section.PLAN in each.texts)
    suggested = {
        Section.OBJECTIVE.value: draft_objective(visit, results),
        Section.PLAN.value: next(plans, ""),
    }
    session, client, missed = visit.session, visit.client, visit.makes_up
    content = NoteContent(
        child=str(client),
        external_id=client.external_id,
        birth_date=date_format(client.birth_date) if client.birth_date else "",
        date=date_format(session.date),
        times=_times(visit, clinic),
        therapist=session.seen_by,
        service=str(Service(session.service).label),
        place=session.place,
        attendance=visit.get_attendance_display(),
        makes_up=date_format(missed.session.date) if missed else "",
        format=note.format,
        sections={
            each: note.sections.get(each, suggested.get(each, "")) for each in Section.values
        },
        total_minutes=visit.minutes,
        timed=_timed(note, visit, earlier, clinic),
        figures=[
            {"title": result.title, **{name: getattr(result, name) for name in _FIGURES}}
            for result in results
        ],
    )
    return Draft(note, content, suggested)


def observed_results(visit: Participant) -> list[Result]:
    if not visit.is_present:
        return []
    results = visit.results.filter(observed=True).select_related("goal", "skill", "activity")
    return list(results.prefetch_related("goal__criteria"))


def _previous_notes(visit: Participant) -> list[Note]:
    """The child's latest notes before this visit, newest first."""
    if not visit.started_at:
        return []
    visits = Participant.objects.counted().present().filter(client=visit.client_id)
    notes = Note.objects.filter(participant__in=visits.filter(started_at__lt=visit.started_at))
    notes = notes.select_related("signature", "participant__session")
    return list(notes.order_by("-participant__started_at")[:10])


def _timed(
    note: Note, visit: Participant, earlier: list[Note], clinic: Clinic
) -> list[dict[str, Any]]:
    """Until she says otherwise the whole visit is timed, under this service's last code."""
    if visit.session.is_imported:
        return []
    lines = note.timed
    if lines is None:
        codes = (
            line["code"]
            for each in earlier
            if each.is_signed and each.participant.session.service == visit.session.service
            for line in each.signature.content["timed"]
        )
        lines = [{"code": next(codes, ""), "minutes": visit.minutes or 0}]
    units = eight_minute_units([line["minutes"] for line in lines])
    return [
        {**line, "units": count if clinic.bills_units else None}
        for line, count in zip(lines, units, strict=True)
    ]


def _times(visit: Participant, clinic: Clinic) -> str:
    moments = (visit.started_at, visit.ended_at) if visit.is_present else ()
    return "–".join(
        time_format(timezone.localtime(moment, clinic.zone), "g:i A")
        for moment in moments
        if moment
    )
