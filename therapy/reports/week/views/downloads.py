"""The PDFs of finalized reports, and the period's proofs. No file name here names a child."""

from io import BytesIO
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.audit import services as audit
from therapy.jobs import files
from therapy.jobs import services as jobs
from therapy.jobs.models import Job
from therapy.reports.models import ReportPeriod
from therapy.reports.subject import Edition
from therapy.reports.views import inline_pdf, shows_pdf
from therapy.reports.week import printing
from therapy.reports.week.queries import period_or_404, roster, version_or_404

_MOST_JOINED_AT_ONCE = 5


@require_safe
@shows_pdf
def version_pdf(request: SignedInRequest, version_id: UUID) -> HttpResponse:
    found = version_or_404(request.user, version_id)
    try:
        (content,) = printing.stored_pdfs([found])
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return redirect(found)
    printing.record_reprints(user=request.user, versions=[found])
    name = f"{found.edition}-report-{found.starts_on}-to-{found.ends_on}-v{found.number}"
    if not found.is_in_force:
        name += "-replaced" if found.replacement else "-withdrawn"
    return inline_pdf(content, name)


@require_POST
def finalized(request: SignedInRequest, period_id: UUID) -> HttpResponse:
    period = period_or_404(request.user, period_id)
    require_planner(request.user)
    reports = printing.in_force(period, request.POST.get("edition", Edition.FAMILY))
    versions = [each.history[0] for each in reports if not printing.is_in_doubt(each)]
    # Her page names those that are left out. None may go missing without her having been told.
    if len(versions) < len(reports) and request.POST.get("ready") != str(len(versions)):
        messages.warning(request, _("Some reports are now left out. See whose, below."))
        return redirect(period)
    if not versions:
        messages.warning(request, _("There is no finalized report to print yet."))
        return redirect(period)
    job = jobs.start(
        user=request.user,
        work=join_finalized,
        arguments={
            "period_id": period.pk,
            "edition": versions[0].edition,
            "version_ids": [each.pk for each in versions],
            "as_zip": "zip" in request.POST,
        },
        title=_("Finalized reports"),
        back_url=period.get_absolute_url(),
        is_quick=len(versions) <= _MOST_JOINED_AT_ONCE,
    )
    return redirect(job)


def join_finalized(
    job: Job, *, period_id: str, edition: str, version_ids: list[str], as_zip: bool
) -> None:
    period = _period_of(job, period_id)
    reports = printing.in_force(period, edition)
    versions = [each.history[0] for each in reports if not printing.is_in_doubt(each)]
    if [str(each.pk) for each in versions] != version_ids:
        raise ValidationError(_("Some reports changed while this waited. Go back to see whose."))
    pdfs, dates = printing.stored_pdfs(versions), f"{period.starts_on}-to-{period.ends_on}"
    if as_zip:
        content = printing.zip_up(
            (
                f"{each.report.client.family_name} {each.report.client.given_name}",
                f"{each.edition}-{dates}-v{each.number}",
                pdf,
            )
            for each, pdf in zip(versions, pdfs, strict=True)
        )
    else:
        content = printing.combine(pdfs, title=_("Progress reports"))
    printing.record_reprints(user=job.user, versions=versions)
    name = f"reports-{dates}.{'zip' if as_zip else 'pdf'}"
    files.keep(job, BytesIO(content), name=name, children=[v.report.client_id for v in versions])


@require_POST
def proofs(request: SignedInRequest, period_id: UUID) -> HttpResponse:
    period = period_or_404(request.user, period_id)
    require_planner(request.user)
    job = jobs.start(
        user=request.user,
        work=draw_proofs,
        arguments={"period_id": period.pk},
        title=_("Drafts to proofread"),
        back_url=period.get_absolute_url(),
    )
    return redirect(job)


def draw_proofs(job: Job, *, period_id: str) -> None:
    period = _period_of(job, period_id)
    if not (clients := [entry.client for entry in roster(period) if not entry.is_finalized]):
        raise ValidationError(_("There is no draft to proofread."))
    content, ids = printing.proofs(period, clients), [each.pk for each in clients]
    audit.record_each(job.user, "report.proof", ((each, {"period": period.pk}) for each in ids))
    name = f"drafts-{period.starts_on}-to-{period.ends_on}.pdf"
    files.keep(job, BytesIO(content), name=name, children=ids)


def _period_of(job: Job, period_id: str) -> ReportPeriod:
    if not (period := job.user.report_periods.filter(pk=period_id).first()):
        raise ValidationError(_("That report period has been removed."))
    return period
