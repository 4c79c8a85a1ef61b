"""Checks one child's record against the audit trail."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import DatabaseError
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from therapy.audit.models import AuditEvent
from therapy.clients.models import Client
from therapy.db.snapshot import one_moment
from therapy.notes.models import Note
from therapy.notes.signing import SEALED_BY
from therapy.reports.models import Report, ReportVersion
from therapy.reports.week.finalizing import seal_of
from therapy.sessions.models import Participant, Result, WorkSample
from therapy.sessions.taps import sealed_rows
from therapy.verify.database import is_unreadable
from therapy.verify.findings import UNREADABLE, Finding, RecordPart
from therapy.verify.samples import check_samples
from therapy.verify.visits import (
    ChildSeals,
    StoredVisit,
    check_copies,
    check_note,
    check_taps,
    check_totals,
    sealed_for,
)

_LAST_ID = UUID(int=2**128 - 1)
_CHECKS = (
    (RecordPart.TAPS, check_taps),
    (RecordPart.TOTALS, check_totals),
    (RecordPart.NOTE, check_note),
    (RecordPart.VISIT, check_copies),
    (RecordPart.SAMPLE, check_samples),
)


@dataclass
class _Record:
    client_id: UUID
    exists: bool
    sealed: ChildSeals
    visits: dict[str, StoredVisit]
    # By the id of each finalized version, whether its report is withdrawn.
    reports: dict[str, bool]


def next_child(after: str) -> UUID | None:
    """In the order of their ids: those who have a record, and those whom the trail names."""
    start = UUID(after) if after else UUID(int=0)
    stored = Client.objects.filter(pk__gt=start).order_by("pk").values_list("pk", flat=True).first()
    # A child whom an import added and its undoing removed leaves nothing to check.
    undoing = AuditEvent.objects.filter(client_id=OuterRef("client_id"), action="import.undo")
    is_undone = Exists(undoing.filter(sequence__gte=OuterRef("sequence")))
    named = AuditEvent.objects.filter(client_id__gt=start, client_id__lte=stored or _LAST_ID)
    named = named.exclude(Q(action__in=("client.add", "import.undo")) & is_undone)
    return named.order_by("client_id").values_list("client_id", flat=True).first() or stored


def check_child(client_id: UUID) -> tuple[dict[str, int], list[Finding]]:
    """How much there was to check, and what is wrong with it."""
    try:
        record = _read(client_id)
        findings = list(_check(record))
    except (*UNREADABLE, DatabaseError) as error:
        if not is_unreadable(error):
            raise
        what = _("The record, or an audit entry about it, holds a value that cannot be read.")
        return {}, [_finding(RecordPart.CHILD, what, client_id)]
    visits = record.visits.values()
    counts = {
        "children": int(record.exists),
        "visits": len(visits),
        "taps": sum(len(each.taps) for each in visits),
        "signed_notes": sum(len(each.seals["note.sign"]) for each in visits),
        "reports": len(record.reports),
    }
    return counts, findings


def _read(client_id: UUID) -> _Record:
    with one_moment():
        sealed = sealed_for(client_id)
        found = list(Participant.objects.filter(client=client_id).select_related("session"))
        taps = sealed_rows([visit.pk for visit in found])
        visits = {
            str(visit.pk): StoredVisit(
                visit, sealed.visits.get(str(visit.pk), defaultdict(list)), taps[visit.pk]
            )
            for visit in found
        }
        for result in Result.objects.filter(participant__client=client_id):
            visits[str(result.participant_id)].results.append(result)
        for sample in WorkSample.objects.filter(participant__client=client_id):
            visits[str(sample.participant_id)].samples.append(sample)
        for kind in SEALED_BY:
            rows: QuerySet[Any] = kind._base_manager.all()
            rows = rows.filter(note__participant__client=client_id)
            for row in rows.annotate(visit_id=F("note__participant")):
                visits[str(row.visit_id)].attested.append(row)
        waiting = Note.objects.filter(participant__client=client_id, awaits_cosign=True)
        for visit_id in waiting.values_list("participant", flat=True):
            visits[str(visit_id)].awaits_cosign = True
        for stored in visits.values():
            stored.is_reopened = _is_reopened(stored)
        reports = ReportVersion.objects.filter(report__client=client_id)
        exists = Client.objects.filter(pk=client_id).exists()
        withdrawn = {
            str(pk): bool(at) for pk, at in reports.values_list("pk", "report__withdrawn_at")
        }
        return _Record(client_id, exists, sealed, visits, withdrawn)


def _is_reopened(stored: StoredVisit) -> bool:
    session, seals = stored.visit.session, stored.seals["visit.taps"]
    if not (session.is_running and seals):
        return False
    # Under any child of the group: a visit that was removed at the time got no entry.
    reopenings = AuditEvent.objects.filter(action="session.reopen", sequence__gt=seals[-1].entry)
    return reopenings.filter(detail__session=str(session.pk)).exists()


def _check(record: _Record) -> Iterator[Finding]:
    client_id, sealed = record.client_id, record.sealed
    if sealed.since and not record.exists:
        what = _("The record was removed, and the trail shows no erasure.")
        yield _finding(RecordPart.CHILD, what, client_id, entry=sealed.since)
        return
    for visit_id in sorted(sealed.visits.keys() - record.visits.keys()):
        entry = min(seal.entry for seals in sealed.visits[visit_id].values() for seal in seals)
        what = _("The visit of audit entry %(entry)s was removed.") % {"entry": entry}
        yield _finding(RecordPart.VISIT, what, client_id, _("visit %s") % visit_id, visit_id, entry)
    for visit_id, stored in record.visits.items():
        for part, check in _CHECKS:
            try:
                faults = list(check(stored))
            except UNREADABLE:
                faults = [_("A stored value is not of the kind that belongs there.")]
            for what in faults:
                words = {"id": visit_id, "date": stored.visit.session.date}
                yield _finding(
                    part, what, client_id, _("visit %(id)s of %(date)s") % words, visit_id
                )
    for version_id in sorted(record.reports.keys() | sealed.reports.keys()):
        if what := _report_fault(version_id, record):
            yield _finding(
                RecordPart.REPORT, what, client_id, _("report %s") % version_id, version_id
            )


def _report_fault(version_id: str, record: _Record) -> str:
    sealed = record.sealed
    if not (seal := sealed.reports.get(version_id)):
        return _("The finalized report was added: the trail does not have it.")
    entry = {"entry": seal.entry}
    if version_id not in record.reports:
        return _("The report finalized in audit entry %(entry)s was removed.") % entry
    # One at a time and outside the snapshot, being large. If it has gone, it was just erased.
    if not (
        version := ReportVersion.objects.select_related("report").filter(pk=version_id).first()
    ):
        return ""
    if not version.is_intact or version.digest != seal.detail["digest"]:
        return _("Its PDF was changed since audit entry %(entry)s.") % entry
    report = version.report
    is_latest = not report.versions.filter(number__gt=version.number).exists()
    is_filed_elsewhere = is_latest and _filed_under(report) != _filed_under(version)
    if seal_of(version) != seal.detail["seal"] or is_filed_elsewhere:
        return _("Its text, dates or signer were changed since audit entry %(entry)s.") % entry
    if is_latest and record.reports[version_id] != (version_id in sealed.withdrawn):
        return _("The record and the trail disagree on whether it was withdrawn.")
    return ""


def _filed_under(each: Report | ReportVersion) -> tuple[object, ...]:
    return each.edition, each.starts_on, each.ends_on


def _finding(
    part: RecordPart,
    what: str,
    client_id: UUID,
    place: str = "",
    record: str | None = None,
    entry: int | None = None,
) -> Finding:
    where = ", ".join(filter(None, (_("Child %s") % client_id, place)))
    return Finding(part, what, where, entry, str(client_id), record)
