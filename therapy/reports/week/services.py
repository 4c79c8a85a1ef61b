"""Saving drafts and named periods, and taking a report back. Finalizing is in `finalizing`."""

from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.access import require_planner
from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.audit.digests import digest_of
from therapy.clients.other_children import OtherChildren
from therapy.reports.models import Report, ReportPeriod
from therapy.reports.week.drafts import ReportDraft, ReportWording
from therapy.reports.week.outdated import mark_other_editions, records_of
from therapy.reports.week.queries import reports_in


@transaction.atomic
def save_draft(
    *,
    user: User,
    draft: ReportDraft,
    wording: ReportWording,
    audited: bool = True,
    at: datetime | None = None,
) -> ReportDraft:
    """Read `draft` in the same transaction. Changing a finalized report begins its correction."""
    require_planner(user)
    report = draft.report
    if wording == draft.wording:
        return draft
    report.wording, report.is_open = wording.dump(), True
    report.author, report.saved_at = user, at or timezone.now()
    report.revision += 1
    report.save()
    if audited:
        audit.record(user, "report.draft", report.client_id, report=report.pk)
    return ReportDraft(report, wording)


@transaction.atomic
def discard_draft(*, user: User, report: Report) -> None:
    """A correction goes back to the words that were finalized. A first draft is deleted."""
    require_planner(user)
    if not (report.revision and report.is_open):
        return
    audit.record(user, "report.set_aside", report.client_id, report=report.pk)
    if not report.latest:
        report.delete()
        return
    report.wording = ReportWording.load(report.latest.wording).settled.dump()
    report.is_open, report.typed_by, report.revision = False, {}, report.revision + 1
    report.save()


@transaction.atomic
def withdraw(*, user: User, report: Report, reason: str) -> None:
    """The report no longer counts or prints with its period. Its versions are kept."""
    require_planner(user)
    if report.withdrawn_at or not report.latest:
        return
    OtherChildren.of(report.client_id).refuse_in(reason, names_checked=True)
    mark_other_editions(report.pk)
    report.withdrawn_at, report.withdrawn_by, report.withdrawn_because = (
        timezone.now(),
        user,
        reason,
    )
    report.is_open, report.revision = False, report.revision + 1
    report.save()
    audit.record(user, "report.withdraw", report.client_id, version=report.latest.pk)


@transaction.atomic
def confirm(*, user: User, report: Report, seen: str) -> None:
    """She says that a report stands although its records changed. `seen` is their digest."""
    require_planner(user)
    assert report.latest
    records = records_of(report)
    if digest_of(records) != seen:
        raise ValidationError(_("The records have changed again. Check them once more."))
    if records != report.records:
        report.records, report.revision = records, report.revision + 1
        report.save()
        audit.record(user, "report.confirm", report.client_id, version=report.latest.pk)


@transaction.atomic
def save_period(*, user: User, period: ReportPeriod) -> ReportPeriod:
    require_planner(user)
    period.owner = user
    period.full_clean()
    twins = user.report_periods.exclude(pk=period.pk).filter(
        starts_on=period.starts_on, ends_on=period.ends_on, school=period.school
    )
    if twin := twins.first():
        raise ValidationError(_("“%(name)s” already has these dates.") % {"name": twin.name})
    before = user.report_periods.filter(pk=period.pk).first()
    if before and (before.starts_on, before.ends_on) != (period.starts_on, period.ends_on):
        _move_drafts(user, before, period)
    period.save()
    audit.record(user, "report_period.edit" if before else "report_period.add", period=period.pk)
    return period


@transaction.atomic
def remove_period(*, user: User, period: ReportPeriod) -> None:
    """Its drafts and finalized reports stay with each child."""
    audit.record(user, "report_period.remove", period=period.pk)
    period.delete()


def _move_drafts(user: User, before: ReportPeriod, after: ReportPeriod) -> None:
    reports = reports_in(before)
    if reports.filter(versions__isnull=False).exists():
        raise ValidationError(
            _(
                "Reports have been finalized with these dates. For other dates, add a new period, "
                "and correct those reports to its dates."
            )
        )
    taken = Report.objects.current().filter(
        client=OuterRef("client"),
        edition=OuterRef("edition"),
        starts_on=after.starts_on,
        ends_on=after.ends_on,
    )
    reports.filter(~Exists(taken), author=user).update(
        starts_on=after.starts_on, ends_on=after.ends_on, revision=F("revision") + 1
    )
