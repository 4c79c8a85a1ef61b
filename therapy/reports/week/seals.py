"""What the audit chain takes from a finalized report. Stored seals must match for ever."""

from therapy.audit.digests import digest_of, digest_of_fields
from therapy.reports.models import ReportVersion

__all__ = ["seal_of"]

# `digest` stands for the PDF.
_SEALED = (
    "id",
    "edition",
    "number",
    "reason",
    "user_id",
    "name",
    "at",
    "covers_until",
    "digest",
    "wording",
    "html",
)


def seal_of(version: ReportVersion) -> str:
    report = version.report
    return digest_of(
        [report.pk, report.starts_on, report.ends_on, digest_of_fields(version, _SEALED)]
    )
