"""The service log: every visit with its attendance and minutes, and what was owed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from reportlab.platypus import Flowable, Spacer

from therapy.accounts.models import Clinic
from therapy.notes.models import CONSULT_SECTIONS
from therapy.reports.attendance import NoteState, attendance_figures, attendance_panel
from therapy.reports.log_rows import LogRow, Numbers, log_rows
from therapy.reports.pdf.blocks import Blocks, ending_with, grid
from therapy.reports.pdf.text import SMALL, STRONG, Span, Style
from therapy.reports.subject import Subject
from therapy.reports.wording import day_text, period_text
from therapy.schedule.minutes import Balance, delivered_and_owed
from therapy.sessions.models import THERAPY, Service
from therapy.sessions.queries import visits_in

_CELL = Style(8)
_NUMBER_COLUMNS = (4, 5)

TITLE = gettext_lazy("Service log")

# A mandate with no end would otherwise be summed week by week up to any year that is typed.
_FURTHEST_OWED = timedelta(days=366)


def _mandates_section(blocks: Blocks, balances: Sequence[Balance]) -> list[Flowable]:
    if not balances:
        return []
    headings = [_("Mandate"), _("In force"), _("Owed"), _("Delivered"), _("Balance")]
    rows: list[list[Span]] = [
        [
            str(each.mandate),
            period_text(each.start, each.end),
            _owed(each),
            str(each.delivered),
            (_balance(each), STRONG),
        ]
        for each in balances
    ]
    # Without this, "Delivered" would seem to disagree with the period's total.
    how = _(
        "Only the mandate’s own service counts. A make-up counts on the date that it makes up, "
        "whenever it was held."
    )
    how = f"{how} {Clinic.load().absence_rule}"
    return [
        *blocks.heading(_("Minutes delivered against minutes owed")),
        blocks.table(headings, rows, [30, 30, 10, 13, 19], right=(2, 3, 4)),
        Spacer(0, 3),
        blocks.paragraph(how, style=SMALL),
    ]


def _owed(balance: Balance) -> str:
    excused = _("%(owed)s, after %(excused)s absent")
    figures = {"owed": balance.owed, "excused": balance.excused}
    return excused % figures if balance.excused else str(balance.owed)


def _balance(balance: Balance) -> str:
    if balance.remaining:
        return _("%(minutes)s remaining") % {"minutes": balance.remaining}
    return _("%(minutes)s extra") % {"minutes": balance.extra} if balance.extra else _("Met")


def _visits_table(blocks: Blocks, entries: Sequence[LogRow]) -> Flowable:
    columns = [
        (_("Date and time"), 86),
        (_("Service, place"), 66),
        (_("Provider"), 64),
        (_("Attendance"), 68),
        (_("Minutes"), 46),
        (_("Timed"), 39),
        (_("Codes, units"), 70),
        (_("Note"), 62),
    ]
    rows = [_row(entry) for entry in entries]
    codes_column = 6
    used = [n for n in range(len(columns)) if n != codes_column or any(row[n] for row in rows)]
    return blocks.table(
        [columns[n][0] for n in used],
        [[(row[n] or "–", _CELL) for n in used] for row in rows],
        [columns[n][1] for n in used],
        right=_NUMBER_COLUMNS,
        heading_size=_CELL.size,
    )


def _consults_section(
    subject: Subject, blocks: Blocks, entries: Sequence[LogRow]
) -> list[Flowable]:
    rows: list[list[Span]] = []
    for entry in entries:
        visit, note = entry.visit, getattr(entry.visit, "note", None)
        if visit.is_present and visit.session.service == Service.CONSULTATION:
            # Each on one line, or a row could outgrow the page.
            texts = [
                " ".join(note.texts.get(each, "").split()) if note else ""
                for each in CONSULT_SECTIONS
            ]
            texts = subject.others.hidden_in(texts, screened=bool(note and note.is_screened))
            cells = [_lines(day_text(visit.date), entry.times), *texts]
            rows.append([(text or _("Not recorded"), _CELL) for text in cells])
    if not rows:
        return []
    headings = [_("Date and time"), _("With whom"), _("About what")]
    table = blocks.table(headings, rows, [20, 32, 48], heading_size=_CELL.size)
    return [*blocks.heading(_("Consultations"), room=110), table]


def _total_lines(blocks: Blocks, entries: Sequence[LogRow]) -> list[Flowable]:
    """One for therapy, and one for each other service: they are never added together."""
    kinds: dict[str, list[LogRow]] = {_("Therapy"): []}
    for entry in entries:
        session = entry.visit.session
        kind = _("Therapy") if session.service in THERAPY else session.service_name
        kinds.setdefault(kind, []).append(entry)
    if len(kinds) == 1:
        return [_total_line(blocks, _("Total for the period"), entries)]
    return [_total_line(blocks, _("%s in the period") % kind, own) for kind, own in kinds.items()]


def _total_line(blocks: Blocks, title: str, entries: Sequence[LogRow]) -> Flowable:
    minutes = sum(entry.visit.minutes or 0 for entry in entries)
    timed = sum(entry.timed_minutes for entry in entries)
    units = [line["units"] for each in entries for line in each.timed if line["units"] is not None]
    total = ngettext("%(title)s: %(count)s minute", "%(title)s: %(count)s minutes", minutes)
    details = [_("%(count)s timed") % {"count": timed}, *([_units(sum(units))] if units else [])]
    return blocks.paragraph(
        (total % {"title": title, "count": minutes}, replace(STRONG, size=11)),
        f" ({', '.join(details)})",
    )


def _provider_lines(blocks: Blocks, entries: Sequence[LogRow]) -> list[Flowable]:
    """The numbers of all who gave or co-signed a visit, with their dates if they changed."""
    days: dict[Numbers, list[date]] = {}
    for entry in entries:
        for numbers in filter(None, (entry.provider_numbers, entry.cosigner_numbers)):
            days.setdefault(numbers, []).append(entry.visit.date)
    lines_of = Counter(each.user for each in days)
    lines: list[Flowable] = []
    for each, own in days.items():
        named = {_("License %s"): each.license_number, _("NPI %s"): each.npi}
        if given := [words % number for words, number in named.items() if number]:
            when = [period_text(min(own), max(own))] if lines_of[each.user] > 1 else []
            text = " · ".join([each.user.signature, *given, *when])
            lines.append(blocks.paragraph(text, style=SMALL))
    return lines


def _row(entry: LogRow) -> list[str]:
    visit = entry.visit
    has_minutes = visit.minutes is not None
    needs_no_note = not visit.is_present and entry.note_state == NoteState.NONE
    timed = _("To check") if entry.timed_is_stale else str(entry.timed_minutes)
    return [
        _lines(day_text(visit.session.date), entry.times),
        _lines(_service(entry), visit.session.place),
        entry.provider,
        _attendance(entry),
        str(visit.minutes) if has_minutes else "",
        timed if has_minutes and not visit.session.is_imported else "",
        _codes(entry),
        "" if needs_no_note else str(entry.note_state.label),
    ]


def _service(entry: LogRow) -> str:
    session, size = entry.visit.session, entry.children_present
    is_group = session.service == Service.GROUP
    if not entry.visit.is_present or (size == 1 and not is_group):
        return session.get_service_display()
    words = _("Group of %(size)s") if is_group else _("%(service)s, group of %(size)s")
    return words % {"service": session.get_service_display(), "size": size}


def _attendance(entry: LogRow) -> str:
    visit = entry.visit
    details: list[str] = []
    state = visit.get_attendance_display()
    if visit.makes_up:
        purpose = _("Make-up for\n%(day)s") % {"day": day_text(visit.makes_up.session.date)}
        state, details = (purpose, []) if visit.is_present else (state, [purpose])
    if entry.made_up_on:
        details.append(_("Made up on\n%(day)s") % {"day": day_text(entry.made_up_on)})
    if visit.session.is_imported:
        details.append(_("Imported"))
    elif visit.is_present and visit.minutes is None:
        details.append(_("Still running"))
    return _lines(state, *details)


def _codes(entry: LogRow) -> str:
    lines = []
    for line in entry.timed:
        # One line's minutes are in the column beside it.
        amounts = [_("%(minutes)s min") % line] if len(entry.timed) > 1 else []
        amounts += [] if line["units"] is None else [_units(line["units"])]
        lines.append(": ".join(filter(None, [line["code"], ", ".join(amounts)])))
    return _lines(*lines)


def _units(count: int) -> str:
    return ngettext("%(units)s unit", "%(units)s units", count) % {"units": count}


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def story(subject: Subject, blocks: Blocks) -> list[Flowable]:
    visits = visits_in(subject.client, subject.start, subject.end)
    entries = log_rows(visits, lambda _client: subject.others)
    until = min(subject.end, Clinic.load().today() + _FURTHEST_OWED)
    owed = _mandates_section(blocks, delivered_and_owed(subject.client, subject.start, until))
    signature = blocks.signature(subject.signer_name)
    if not entries:
        nothing = blocks.no_data(_("No visits were recorded between these dates."))
        return ending_with([nothing, *owed], signature, blocks.width)
    medicaid = _("Medicaid ID: %s") % subject.client.medicaid_id
    flowables = [
        *([blocks.paragraph(medicaid, style=SMALL)] if subject.client.medicaid_id else []),
        attendance_panel(blocks, attendance_figures([entry.visit for entry in entries])),
        *owed,
        *blocks.heading(_("Visits"), room=110),
        _visits_table(blocks, entries),
        *_consults_section(subject, blocks, entries),
    ]
    summary = [*_total_lines(blocks, entries), *_provider_lines(blocks, entries)]
    closing = grid([[summary], [signature]], [blocks.width], spaceBefore=8)
    return ending_with(flowables, closing, blocks.width)
