"""Writes an export from one unchanging view of the database."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from importlib.metadata import version
from itertools import chain
from typing import IO
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, User
from therapy.audit import services as audit
from therapy.db.snapshot import snapshot
from therapy.exports.data import data_rows
from therapy.exports.play_taps import play_taps
from therapy.exports.records import Records
from therapy.exports.research import Research
from therapy.exports.scope import Reach, Scope
from therapy.exports.tables import ExportTable, described, dictionary_of, write_archive
from therapy.exports.workbook import write_workbook
from therapy.jobs.progress import counted, report
from therapy.play.models import Seat
from therapy.reports.models import ReportVersion
from therapy.reports.week.plain_copy import pdf_of
from therapy.sessions.models import SamplePicture

_FORMAT = 1

_HOLDS = {
    Reach.CHILD: "one child’s record",
    Reach.CASELOAD: "the records of the children on one user’s care teams",
    Reach.CLINIC: "the clinic’s settings, staff and audit trail, and the records of the children "
    "on one admin’s care teams, who may not be all its children",
    Reach.WHOLE: "every record",
}
_RESEARCH = (
    "Names, ids, exact dates and typed words are left out. Pseudonyms are random, and differ in "
    "each export. Days count from each child’s first session.",
    "Someone who knows a child may still recognize an age, a pattern of sessions or a score. "
    "Whether this may be shared is for your privacy officer or ethics board to say.",
)
_IN_A_ZIP = (
    "The files are UTF-8. Text that starts with = + - or @ has an apostrophe before it, so that a "
    "spreadsheet does not run it. Deftdeck takes that off again when it imports.",
)
_IN_A_WORKBOOK = (
    "Text too long for a cell goes on in the sheet long_text, and rows too many for a sheet in "
    "another with a number after its name. The PDFs of finalized reports, and the photos of work "
    "samples, are only in the zip.",
)


def about(
    scope: Scope, tables: Sequence[ExportTable], *, research: bool, workbook: bool
) -> list[str]:
    """The lines at the front of an export. Like its headers, they are in English only."""
    lines = [f"Deftdeck {'research ' if research else ''}export, format {_FORMAT}", ""]
    lines += _RESEARCH if research else _of_records(scope)
    lines += _IN_A_WORKBOOK if workbook else _IN_A_ZIP
    suffix = "" if workbook else ".csv"
    return [*lines, "", *(f"{table.name}{suffix}: {table.about}" for table in tables)]


def _of_records(scope: Scope) -> list[str]:
    lines = [
        f"Made by Deftdeck {version('deftdeck')} on {timezone.now():%Y-%m-%d at %H:%M} UTC.",
        f"It holds {_HOLDS[scope.reach]}. It is not encrypted: keep it as you would a chart.",
        f"Moments are in UTC. Dates are the clinic’s, in the time zone {Clinic.load().time_zone}.",
        "To bring it into another Deftdeck, import roster and then data.",
    ]
    if not scope.is_whole:
        lines.append(
            "Where any text names a child who is not in this export, it reads “[another child]”."
        )
    return lines


def export(
    *,
    user: User | None,
    scope: Scope,
    file: IO[bytes],
    workbook: bool = False,
    research: bool = False,
) -> list[UUID]:
    """Writes a zip or an .xlsx, and returns the ids of the children that it covers."""
    scope = replace(scope)  # a copy, without the names cached by an earlier export
    with snapshot(), ExitStack() as reading:
        client_ids = list(scope.clients.values_list("pk", flat=True))
        tables = Research(scope).tables() if research else _record_tables(scope)
        tables.insert(0, dictionary_of(tables))
        front = about(scope, tables, research=research, workbook=workbook)
        for rows in (table.rows for table in tables):
            if isinstance(
                rows, Generator
            ):  # if writing fails, its cursor closes before the snapshot
                reading.enter_context(closing(rows))
        tables = [
            replace(each, rows=_reported(each, n, len(tables))) for n, each in enumerate(tables)
        ]
        if workbook:
            write_workbook(file, about=front, tables=tables)
        else:
            files = () if research else chain(_finalized_reports(scope), _work_samples(scope))
            added = counted(files, _("Adding reports and photos"), every=1)
            write_archive(file, about=front, tables=tables, attachments=added)
    file.flush()
    detail = {
        "scope": scope.reach.name.lower(),
        "format": "xlsx" if workbook else "zip",
        "research": research,
    }
    with transaction.atomic():
        audit.record_each(user, "client.export", ((each, detail) for each in client_ids))
        if scope.reach > Reach.CHILD:
            audit.record(user, "records.export", None, children=len(client_ids), **detail)
    return client_ids


def _reported(table: ExportTable, done: int, total: int) -> Iterator[Sequence[object]]:
    """Progress is in tables, since counting a table's rows is half the work of reading them."""
    stage = _("Writing the table “%s”") % table.name.replace("_", " ")
    for number, row in enumerate(table.rows):
        if number % 250 == 0:
            report(stage, done, total)
        yield row


def _record_tables(scope: Scope) -> list[ExportTable]:
    tables = Records(scope).tables()
    tables.insert(1, described("derived", "data", data_rows(scope)))
    seats = Seat.objects.filter(participant__client__in=scope.clients)
    after_seats = [table.name for table in tables].index("game_seats") + 1
    tables.insert(after_seats, described("derived", "play_taps", play_taps(seats)))
    return tables


def _work_samples(scope: Scope) -> Iterator[tuple[str, bytes]]:
    held = SamplePicture.objects.filter(sample__participant__client__in=scope.clients)
    if not scope.is_whole:  # a visit is often voided or removed for being the wrong child's
        held = held.filter(sample__participant__voided_at=None)
    for sample_id, jpeg in held.values_list("pk", "jpeg").iterator(chunk_size=5):
        yield f"work_samples/{sample_id}.jpg", bytes(jpeg)


def _finalized_reports(scope: Scope) -> Iterator[tuple[str, bytes]]:
    held = ReportVersion.objects.filter(report__client__in=scope.clients).order_by()
    for final in held.select_related("report__client").iterator(chunk_size=5):
        others = scope.outsiders(final.report.client_id)
        yield f"reports/{final.pk}.pdf", pdf_of(final, others) if others else bytes(final.pdf)
