"""A note's whole content: what she sees before she signs, and what signing freezes."""

from dataclasses import asdict, dataclass, field
from datetime import UTC
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.formats import date_format, time_format

from therapy.accounts.models import Clinic
from therapy.audit.digests import digest_of
from therapy.clients.other_children import OtherChildren
from therapy.notes.contributors import contributors_to
from therapy.notes.models import HEADINGS, Note, NoteFormat, Section, headed_sections
from therapy.notes.objective import draft_objective
from therapy.sessions.models import PRESENT, Participant, Result, Service
from therapy.stats.figures import eight_minute_units

_FIGURES = (
    "source",
    "successes",
    "trials",
    "count",
    "seconds",
    "timings",
    "rating",
    "help",
    "cues",
)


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
    # Each result's id, title and totals.
    figures: list[dict[str, Any]]
    # The facts above as ids, codes and ISO times, for programs.
    record: dict[str, object]
    # Anyone else who entered or changed part of it: see `contributors_to`.
    contributors: list[dict[str, Any]] = field(default_factory=list)
    # Whoever ran the session, if she had left and a colleague signed in her place.
    signed_for: str = ""
    # Each work sample's id, and the digest of its picture.
    work_samples: list[dict[str, str]] = field(default_factory=list)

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
class NoteDraft:
    """An unsigned note, with suggestions standing in for what she has not typed."""

    note: Note
    content: NoteContent
    suggested: dict[str, str]

    @property
    def objective_is_stale(self) -> bool:
        edited = Section.OBJECTIVE in self.note.sections
        return edited and self.note.objective_basis != self.suggested[Section.OBJECTIVE]

    @property
    def timed_is_stale(self) -> bool:
        return is_stale(self.note.timed, self.content.total_minutes)

    @property
    def timed_follows(self) -> int | None:
        """Which line takes whatever minutes the others leave."""
        minutes = [None] if self.note.timed is None else [n["minutes"] for n in self.note.timed]
        return minutes.index(None) if None in minutes else None


def note_of(visit: Participant) -> Note:
    """The visit's note, or an unsaved one in the format that its therapist used last."""
    if note := Note.objects.filter(participant=visit).first():
        note.participant = visit
        return note
    return Note(participant=visit, format=last_format(visit.session.therapist_id))


def last_format(author_id: UUID | None) -> str:
    hers = Note.objects.filter(author=author_id).order_by("saved_at")
    return hers.values_list("format", flat=True).last() or NoteFormat.SOAP


def draft_of(visit: Participant, clinic: Clinic) -> NoteDraft:
    note, results = note_of(visit), observed_results(visit)
    suggested = {
        Section.OBJECTIVE.value: draft_objective(visit, results),
        Section.PLAN.value: _last_plan(visit),
    }
    session, client, missed = visit.session, visit.client, visit.makes_up
    content = NoteContent(
        child=str(client),
        external_id=client.external_id,
        birth_date=date_format(client.birth_date) if client.birth_date else "",
        date=date_format(session.date),
        times=times_text(visit, clinic),
        therapist=session.seen_by,
        service=str(Service(session.service).label),
        place=session.place,
        attendance=visit.get_attendance_display(),
        makes_up=date_format(missed.session.date) if missed and visit.is_present else "",
        format=note.shown_format,
        sections={
            each.value: note.sections.get(each, suggested.get(each, ""))
            for each in HEADINGS[note.shown_format]
        },
        total_minutes=visit.minutes,
        timed=timed_lines(visit, note.timed, clinic, code=_last_code(visit)),
        figures=[_figures(result) for result in results],
        record=_record(visit),
        contributors=contributors_to(visit),
        work_samples=[{"id": str(each.pk), "digest": each.digest} for each in visit.samples.all()],
    )
    return NoteDraft(note, content, suggested)


def observed_results(visit: Participant) -> list[Result]:
    if not visit.is_present:
        return []
    results = visit.results.filter(observed=True).select_related("goal", "skill", "activity")
    listed = list(results.prefetch_related("goal__criteria"))
    for result in listed:
        if result.goal:
            result.goal = result.goal.as_of(visit.date)
    return listed


def _earlier_notes(visit: Participant) -> QuerySet[Note]:
    """The child's notes before this visit, newest first."""
    if not visit.started_at:
        return Note.objects.none()
    return Note.objects.filter(
        participant__client=visit.client_id,
        participant__date__lte=visit.date,
        participant__started_at__lt=visit.started_at,
        participant__attendance__in=PRESENT,
        participant__voided_at=None,
        participant__session__is_practice=False,
    ).order_by("-participant__date", "-participant__started_at")


def _last_plan(visit: Participant) -> str:
    """A consult's follow-up is no treatment plan: it neither takes one over nor hands one on."""
    if visit.session.service == Service.CONSULTATION:
        return ""
    with_a_plan = Q(signature__isnull=False) | Q(sections__has_key=Section.PLAN.value)
    earlier = _earlier_notes(visit).exclude(participant__session__service=Service.CONSULTATION)
    last = earlier.filter(with_a_plan).select_related("signature").first()
    if not last:
        return ""
    plan = last.texts[Section.PLAN]
    if not plan or last.is_screened:
        return plan
    return str(OtherChildren.of(visit.client_id).hidden_in(plan))


def _last_code(visit: Participant) -> str:
    same = _earlier_notes(visit).filter(
        signature__isnull=False, participant__session__service=visit.session.service
    )
    content = same.values_list("signature__content", flat=True).first()
    return next((line["code"] for line in content["timed"]), "") if content else ""


def timed_lines(
    visit: Participant, typed: list[dict[str, Any]] | None, clinic: Clinic, code: str = ""
) -> list[dict[str, Any]]:
    """Until she has typed her own lines, the whole visit is timed, under `code`."""
    if visit.session.is_imported:
        return []
    lines: list[dict[str, Any]] = [{"code": code, "minutes": None}] if typed is None else typed
    rest = max((visit.minutes or 0) - sum(line["minutes"] or 0 for line in lines), 0)
    minutes = [rest if line["minutes"] is None else line["minutes"] for line in lines]
    return [
        {"code": line["code"], "minutes": count, "units": units if clinic.bills_units else None}
        for line, count, units in zip(lines, minutes, eight_minute_units(minutes), strict=True)
    ]


def is_stale(typed: list[dict[str, Any]] | None, visit_minutes: int | None) -> bool:
    """Whether she typed minutes for a visit of another length.

    Older drafts do not say what the length was, so they pass only if they fill the visit.
    """
    hers = [line for line in typed or [] if line["minutes"] is not None]
    total = sum(line["minutes"] for line in hers)
    return any(line.get("visit_minutes", total) != visit_minutes for line in hers)


def _record(visit: Participant) -> dict[str, object]:
    moments = {"started_at": visit.started_at, "ended_at": visit.ended_at}
    return {
        "session": str(visit.session_id),
        "date": visit.session.date.isoformat(),
        **{name: at and at.astimezone(UTC).isoformat() for name, at in moments.items()},
        "service": visit.session.service,
        "attendance": visit.attendance,
        "makes_up": visit.makes_up_id and str(visit.makes_up_id),
    }


def _figures(result: Result) -> dict[str, Any]:
    totals = {name: getattr(result, name) for name in _FIGURES}
    totals |= {"samples": result.samples} if result.samples else {}
    return {"result": str(result.pk), "title": result.title, **totals}


def times_text(visit: Participant, clinic: Clinic) -> str:
    moments = (visit.started_at, visit.ended_at) if visit.is_present else ()
    return "–".join(
        time_format(timezone.localtime(moment, visit.session.zone(clinic)), "g:i A")
        for moment in moments
        if moment
    )
