"""The one table of what can be said of a visit. It feeds the sheet and the Copy buttons."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import cached_property
from typing import Any

from django.utils.dateformat import format as format_date
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import Clinic
from therapy.clients.other_children import Caseloads, OtherChildren
from therapy.elsewhere.models import DateStyle, DistrictFormat, TimeStyle
from therapy.notes.models import Note, headed_sections
from therapy.reports.attendance import NoteState
from therapy.reports.log_rows import LogRow, log_rows
from therapy.sessions.models import Attendance, Participant, ParticipantQuerySet, Service

Value = str | int | date | time | None

_DATES = {DateStyle.MONTH_FIRST: "m/d/Y", DateStyle.DAY_FIRST: "d/m/Y", DateStyle.ISO: "Y-m-d"}
_TIMES = {TimeStyle.TWELVE: "g:i A", TimeStyle.TWENTY_FOUR: "H:i"}


@dataclass
class VisitFacts:
    """A visit as it may leave the record: in local time, and without other children's names."""

    log: LogRow
    others: OtherChildren
    clinic: Clinic

    @property
    def visit(self) -> Participant:
        return self.log.visit

    @property
    def note(self) -> Note | None:
        return getattr(self.visit, "note", None)

    @property
    def is_consult(self) -> bool:
        return self.visit.session.service == Service.CONSULTATION

    def of_child(self, field: str) -> str:
        return str(self.others.hidden_in_field(field, getattr(self.visit.client, field)))

    def of_provider(self, field: str) -> str:
        return getattr(self.log.provider_numbers, field, "")

    def of_note(self, *path: str) -> Any:
        """None where any step is missing, as a signature is from a draft."""
        found: Any = self.note
        for name in path:
            found = getattr(found, name, None)
        return found

    def clock(self, moment: datetime | None) -> time | None:
        if not (moment and self.visit.is_present):
            return None
        local = moment.astimezone(self.visit.session.zone(self.clinic))
        return time(local.hour, local.minute)

    def day(self, moment: datetime | None) -> date | None:
        return self.clinic.date_of(moment) if moment else None

    def timed(self, key: str) -> Value:
        """With several codes, each of the three columns lists its values in the same order."""
        values: list[Value] = [line[key] for line in self.log.timed]
        if len(values) == 1:
            return values[0]
        return "; ".join(map(str, values)) if set(values) - {None, ""} else None

    @property
    def provider(self) -> str:
        signed = self.of_note("signature", "content")
        return str(signed["therapist"]) if signed else self.visit.session.seen_by

    @property
    def group_size(self) -> int | None:
        is_known = self.visit.is_present and not self.visit.session.is_imported
        return self.log.children_present if is_known and not self.is_consult else None

    @property
    def absence_rule(self) -> str:
        """On each row that it decides, since a flat sheet has no heading to say it once."""
        if self.visit.attendance != Attendance.STUDENT_ABSENT:
            return ""
        if self.clinic.owes_absences:
            return str(_("A child’s own absence is owed"))
        return str(_("A child’s own absence is not owed"))

    @property
    def signed(self) -> str:
        if self.log.note_state == NoteState.WAITING:
            return str(NoteState.WAITING.label)
        if self.log.note_state == NoteState.SIGNED:
            return str(_("Yes"))
        return str(_("No")) if self.visit.is_present else ""

    @property
    def goals(self) -> str:
        figures = (self.of_note("signature", "content") or {}).get("figures", [])
        return str(self.others.hidden_in("; ".join(dict.fromkeys(n["title"] for n in figures))))

    @cached_property
    def texts(self) -> dict[str, str]:
        """What she signed or typed. A suggestion that she has not accepted is left out."""
        if not (self.note and self.visit.is_present):
            return {}
        return dict(self.others.hidden_in(self.note.texts, screened=self.note.is_screened))

    @property
    def addenda(self) -> str:
        return "\n".join(
            _("Addendum by %(name)s, %(day)s: %(text)s")
            % {
                "name": each.name,
                "day": format_date(self.clinic.date_of(each.at), "M j, Y"),
                "text": self.others.hidden_in(each.text, screened=each.is_screened),
            }
            for each in (self.note.addenda.all() if self.note else ())
        )

    @property
    def whole_note(self) -> str:
        parts = headed_sections(self.note.shown_format, self.texts) if self.note else []
        is_plain = len(parts) == 1 and not self.is_consult
        lines = [text if is_plain else f"{heading}: {text}" for heading, text in parts]
        return "\n".join(filter(None, [*lines, self.addenda]))

    def of_consult(self, section: str) -> str:
        return self.texts.get(section, "") if self.is_consult else ""


def facts_of(visits: ParticipantQuerySet) -> list[VisitFacts]:
    """In the order given, and in a fixed number of queries."""
    ids = set(visits.values_list("client", flat=True))
    caseloads, clinic = Caseloads(ids), Clinic.load()
    others = {pk: caseloads.around(pk) for pk in ids}
    loaded = visits.select_related("client").prefetch_related("note__addenda")
    return [
        VisitFacts(row, others[row.visit.client_id], clinic)
        for row in log_rows(loaded.filter(client__in=ids), others.__getitem__)
    ]


@dataclass(frozen=True)
class Column:
    # Stored in `DistrictFormat.columns`, so never rename one.
    key: str
    heading: Any
    value: Callable[[VisitFacts], Value]
    is_usual: bool = True
    is_prose: bool = False


def _usual(key: str, heading: Any, value: Callable[[VisitFacts], Value]) -> Column:
    return Column(key, heading, value)


def _extra(key: str, heading: Any, value: Callable[[VisitFacts], Value]) -> Column:
    return Column(key, heading, value, is_usual=False)


def _section(key: str, heading: Any) -> Column:
    return Column(key, heading, lambda v: v.texts.get(key), is_usual=False, is_prose=True)


_TABLE = (
    _usual("student_id", _("Student ID"), lambda v: v.visit.client.external_id),
    _usual("last_name", _("Last name"), lambda v: v.visit.client.family_name),
    _usual("first_name", _("First name"), lambda v: v.visit.client.given_name),
    _usual("birth_date", _("Birth date"), lambda v: v.visit.client.birth_date),
    _usual("medicaid_id", _("Medicaid ID"), lambda v: v.visit.client.medicaid_id),
    _usual("date", _("Date"), lambda v: v.visit.date),
    _usual("start", _("Start"), lambda v: v.clock(v.visit.started_at)),
    _usual("end", _("End"), lambda v: v.clock(v.visit.ended_at)),
    _usual("minutes", _("Minutes"), lambda v: v.visit.minutes),
    _usual("service", _("Service"), lambda v: v.visit.session.service_name),
    _usual("group_size", _("Group size"), lambda v: v.group_size),
    _usual("place", _("Place"), lambda v: v.visit.session.place),
    _usual("attendance", _("Attendance"), lambda v: v.visit.get_attendance_display()),
    _usual(
        "makes_up",
        _("Make-up for"),
        lambda v: v.visit.makes_up.date if v.visit.makes_up else None,
    ),
    _usual("absence_rule", _("Absence rule"), lambda v: v.absence_rule),
    _usual("code", _("Code"), lambda v: v.timed("code")),
    _usual("provider", _("Provider"), lambda v: v.provider),
    _usual("license", _("License"), lambda v: v.of_provider("license_number")),
    _usual("npi", _("NPI"), lambda v: v.of_provider("npi")),
    _usual("signed", _("Signed"), lambda v: v.signed),
    _usual("signed_on", _("Signed on"), lambda v: v.day(v.of_note("signature", "at"))),
    Column("note", _("Note"), lambda v: v.whole_note, is_prose=True),
    _extra("student", _("Student"), lambda v: str(v.visit.client)),
    _extra("school", _("School"), lambda v: v.of_child("school")),
    _extra("grade", _("Grade"), lambda v: v.of_child("grade")),
    _extra("diagnosis", _("Diagnosis"), lambda v: v.of_child("diagnosis")),
    _extra("timed", _("Timed minutes"), lambda v: v.timed("minutes")),
    _extra("units", _("Units"), lambda v: v.timed("units")),
    _extra("made_up_on", _("Made up on"), lambda v: v.log.made_up_on),
    _extra("worked_on", _("Worked on"), lambda v: v.goals),
    _section("subjective", _("Subjective")),
    _section("objective", _("Objective")),
    _section("assessment", _("Assessment")),
    _section("plan", _("Plan")),
    Column("addenda", _("Addenda"), lambda v: v.addenda, is_usual=False, is_prose=True),
    _extra("with_whom", _("Consulted with"), lambda v: v.of_consult("with_whom")),
    Column(
        "topic", _("Consult topic"), lambda v: v.of_consult("topic"), is_usual=False, is_prose=True
    ),
    _extra("signed_by", _("Signed by"), lambda v: v.of_note("signature", "name")),
    _extra("cosigner", _("Co-signed by"), lambda v: v.of_note("cosignature", "name")),
    _extra(
        "cosigner_npi",
        _("Co-signer’s NPI"),
        lambda v: getattr(v.log.cosigner_numbers, "npi", None),
    ),
)
COLUMNS = {column.key: column for column in _TABLE}


def columns_of(district: DistrictFormat) -> list[Column]:
    """Those that she chose, in her order and under her headings."""
    chosen = [(COLUMNS[each["key"]], each["heading"]) for each in district.columns]
    return [replace(column, heading=heading or column.heading) for column, heading in chosen] or [
        column for column in _TABLE if column.is_usual
    ]


def as_text(value: Value, district: DistrictFormat) -> str:
    if isinstance(value, date):
        return format_date(value, _DATES[DateStyle(district.dates)])
    if isinstance(value, time):
        moment = datetime.combine(date.min, value)
        return format_date(moment, _TIMES[TimeStyle(district.times)])
    return "" if value is None else str(value)
