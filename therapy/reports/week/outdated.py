"""Finds the finalized reports whose records have changed since.

The answer is never stored: logging does no work for it, and a page that asks writes nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Case, CharField, Exists, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from therapy.audit.actions import Kind, actions_of
from therapy.audit.models import AuditEvent
from therapy.clients.models import Client
from therapy.db.reuse import CompiledOnce
from therapy.reports.models import ANOTHER_EDITION, Report
from therapy.reports.week.records import ATTENDANCE, OTHER_WORK, Records
from therapy.sessions.models import Participant

_MAY_CHANGE_THE_ANSWER = [
    "report.finalize",
    "report.confirm",
    "report.withdraw",
    *(
        action
        for action in actions_of(Kind.CHANGE)
        if action.startswith(("goal.", "visit.", "session.", "note.void", "import.", "results."))
    ),
]

# By child: the digest of her latest such event, and the reports that were outdated after it.
_last_answers: dict[UUID, tuple[str, list[Report]]] = {}


def check(reports: Iterable[Report]) -> None:
    """Sets `is_outdated` on those that are in force, from the records as they are now."""
    in_force = [each for each in reports if each.latest and not each.withdrawn_at]
    for report, now in _with_records(in_force):
        report.is_outdated = _when_finalized(report, now) != now


def with_latest_news(clients: QuerySet[Client]) -> QuerySet[Any]:
    """Adds `latest_news` for `outdated_reports`. It is null for a child with no report in force."""
    has_report = Exists(Report.objects.in_force().filter(client=OuterRef("pk")))
    news = AuditEvent.objects.filter(client_id=OuterRef("pk"), action__in=_MAY_CHANGE_THE_ANSWER)
    latest = Subquery(news.order_by("-at", "-sequence").values("digest")[:1])
    digest = Coalesce(latest, Value(""), output_field=CharField())
    return clients.annotate(latest_news=CompiledOnce(Case(When(has_report, then=digest))))


def outdated_reports(clients: Iterable[Any]) -> list[Report]:
    """For a whole caseload. Only children with news in the audit trail are compared again.

    The news was read before the records are, so any change that they miss has a later event.
    """
    latest = {each.pk: each.latest_news for each in clients if each.latest_news is not None}
    answers = {
        client_id: answer[1]
        for client_id, event in latest.items()
        if (answer := _last_answers.get(client_id)) and answer[0] == event
    }
    if unknown := latest.keys() - answers.keys():
        reports = Report.objects.in_force().filter(client__in=unknown)
        check(found := list(reports.defer("wording").with_versions()))
        for client_id in unknown:
            hers = [each for each in found if each.client_id == client_id and each.is_outdated]
            answers[client_id], _last_answers[client_id] = hers, (latest[client_id], hers)
    return [report for client_id in latest for report in answers[client_id]]


def mark_other_editions(report_id: UUID) -> None:
    """Call it before storing a correction or a withdrawal: they may have the same mistake.

    If she is answering such a mark herself, the others have been seen to or are marked already.
    """
    report = Report.objects.filter(pk=report_id).first()
    if not (report and report.latest) or report.another_edition_changed:
        return
    alike = report.client.reports.filter(starts_on=report.starts_on, ends_on=report.ends_on)
    for other in alike.in_force().exclude(pk=report_id):
        other.records = {**(other.records or {}), ANOTHER_EDITION: ""}
        other.save(update_fields=["records"])


def adopt_earlier_reports() -> None:
    """After an upgrade, stores the digests that an earlier release did not."""
    reports = list(Report.objects.in_force().filter(records__isnull=True).with_versions())
    for report, now in _with_records(reports):
        report.records = _when_finalized(report, now)
    Report.objects.bulk_update(reports, ["records"], batch_size=200)


def _with_records(reports: Sequence[Report]) -> Iterator[tuple[Report, dict[str, str]]]:
    if not reports:
        return
    since, until = min(each.starts_on for each in reports), max(each.ends_on for each in reports)
    records = Records({each.client_id for each in reports}, since, until)
    for each in reports:
        yield each, records.digests(each.client_id, each.starts_on, each.history[0].covers_until)


def records_of(report: Report) -> dict[str, str]:
    return next(_with_records([report]))[1]


def changed_parts(report: Report, now: dict[str, str]) -> list[str]:
    """In words. None is known for a report that an earlier release finalized."""
    if not (then := report.records):
        return []
    names = {str(goal.pk): f"“{goal.title}”" for goal in report.client.goals.all()}
    names |= {ATTENDANCE: _("attendance or minutes"), OTHER_WORK: _("skills and activities")}
    changed = [name for key, name in names.items() if then.get(key) != now.get(key)]
    deleted = then.keys() - names.keys() - {ANOTHER_EDITION}
    return changed + ([_("a goal that was deleted")] if deleted else [])


def _when_finalized(report: Report, now: dict[str, str]) -> dict[str, str]:
    """An earlier release stored no digests. They were as now, unless a visit has changed since."""
    if report.records is not None:
        return dict(report.records)
    version = report.history[0]
    changed = Participant.objects.filter(
        Q(voided_at__gt=version.at) | Q(taps__received_at__gt=version.at),
        client=report.client_id,
        date__range=(report.starts_on, version.covers_until),
        session__is_practice=False,
    )
    return {} if changed.exists() else now
