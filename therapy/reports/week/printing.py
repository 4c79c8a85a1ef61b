"""Prints finalized reports from their stored bytes, and proofs of a period's drafts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import count
from zipfile import ZipFile

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _
from pypdf import PdfWriter

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.other_children import Caseloads, OtherChildren
from therapy.jobs.progress import counted
from therapy.reports.family.photos import with_photos
from therapy.reports.models import Report, ReportPeriod, ReportVersion
from therapy.reports.services import make_pdf
from therapy.reports.subject import Edition
from therapy.reports.week.drafts import draft_for
from therapy.reports.week.outdated import check
from therapy.reports.week.plain_copy import pdf_of
from therapy.reports.week.queries import QueuedReport, roster
from therapy.reports.week.stamp import stamped
from therapy.reports.wording import printable

_LONGEST_NAME_BYTES = 120


def stored_pdfs(versions: Sequence[ReportVersion]) -> list[bytes]:
    caseloads = Caseloads({each.report.client_id for each in versions})
    return [
        _stored_pdf(each, caseloads.around(each.report.client_id))
        for each in counted(versions, _("Reading the reports"), every=1)
    ]


def _stored_pdf(version: ReportVersion, others: OtherChildren) -> bytes:
    if not version.is_intact:
        raise ValidationError(
            _("The stored report of %(name)s is damaged. Restore a backup, or make a correction.")
            % {"name": version.report.client}
        )
    return stamped(with_photos(pdf_of(version, others)), version)


def is_in_doubt(report: Report) -> bool:
    """Its records have changed, or she has begun to correct it. Neither prints with its period."""
    return report.is_outdated or report.is_open


@dataclass(frozen=True)
class Pile:
    """A period's finalized reports of one edition."""

    edition: Edition
    ready: int
    # Finalized, but in doubt.
    held_back: list[tuple[Client, Report]]
    # Everyone else in the queue.
    without: list[Client]


def piles_of(entries: Sequence[QueuedReport]) -> list[Pile]:
    piles = []
    for edition in Edition:
        if theirs := {
            entry.client: report
            for entry in entries
            for report in entry.reports
            if report.latest and report.edition == edition
        }:
            held = [(client, each) for client, each in theirs.items() if is_in_doubt(each)]
            without = [entry.client for entry in entries if entry.client not in theirs]
            piles.append(Pile(edition, len(theirs) - len(held), held, without))
    return piles


def in_force(period: ReportPeriod, edition: str) -> list[Report]:
    """In the order of the queue, each just compared with the records."""
    reports = []
    for entry in roster(period):
        for report in entry.reports:
            if report.latest and report.edition == edition:
                report.client = entry.client
                reports.append(report)
    check(reports)
    return reports


@transaction.atomic
def record_reprints(*, user: User, versions: Sequence[ReportVersion]) -> None:
    for version in versions:
        audit.record(user, "report.reprint", version.report.client_id, version=version.pk)


def proofs(period: ReportPeriod, clients: Sequence[Client]) -> bytes:
    subjects = (
        draft_for(client, period.starts_on, period.ends_on).subject(period.owner)
        for client in counted(clients, _("Reading the drafts"), every=1)
    )
    return with_photos(make_pdf("progress", subjects, duplex=True).content)


def combine(pdfs: Iterable[bytes], *, title: str) -> bytes:
    """Each starts on a fresh sheet when printed on both sides."""
    writer, file = PdfWriter(), BytesIO()
    for pdf in counted(pdfs, _("Joining the reports"), every=1):
        if len(writer.pages) % 2:
            writer.add_blank_page()
        writer.append(BytesIO(pdf))
    writer.metadata = {"/Title": title, "/Creator": "Deftdeck"}
    writer.write(file)
    return file.getvalue()


def zip_up(files: Iterable[tuple[str, str, bytes]]) -> bytes:
    """Takes (whose, what, PDF). Names differ even where the file system ignores case."""
    file, taken = BytesIO(), set()
    with ZipFile(file, "w") as archive:
        for whose, what, pdf in files:
            stem = f"{_safe(whose)}-{what}".lstrip("-")
            names = (f"{stem}-{number}.pdf" if number > 1 else f"{stem}.pdf" for number in count(1))
            name = next(name for name in names if name.casefold() not in taken)
            taken.add(name.casefold())
            archive.writestr(name, pdf)
    return file.getvalue()


def _safe(text: str) -> str:
    words = re.findall(r"\w+", re.sub("['’]", "", printable(text)))
    return "-".join(words).encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
