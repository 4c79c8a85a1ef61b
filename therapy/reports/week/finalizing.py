"""Finalizes a report. Its PDF is drawn before the write lock is taken, so no tap waits for it."""

import hashlib
import uuid
from datetime import datetime
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.access import require_planner
from therapy.accounts.models import Clinic, User
from therapy.audit import services as audit
from therapy.audit.digests import digest_of, digest_of_fields
from therapy.clients.other_children import FULL_NAME
from therapy.reports.editions import compose
from therapy.reports.models import ReportVersion
from therapy.reports.services import make_pdf
from therapy.reports.subject import Finalized
from therapy.reports.web import context_for
from therapy.reports.week.drafts import DRAFTED, ReportDraft, drafted_goals, editions_of
from therapy.reports.week.outdated import mark_other_editions
from therapy.reports.wording import on_screen

# What the audit chain takes from a finalized report. Stored seals must match for ever.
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

# The code of a refusal that she may overrule.
CAUTION = "caution"


def seal_of(version: ReportVersion) -> str:
    report_id, fields = (
        version.sealed_report_id or version.report_id,
        digest_of_fields(version, _SEALED),
    )
    return digest_of([report_id, version.starts_on, version.ends_on, fields])


def finalize(
    *,
    user: User,
    draft: ReportDraft,
    version_id: UUID | None = None,
    seen: str | None = None,
    despite_cautions: bool = False,
    at: datetime | None = None,
) -> ReportVersion:
    """`seen` is the digest of the figures on her screen: she finalizes those, or nothing."""
    require_planner(user)
    report, at, corrects = draft.report, at or timezone.now(), draft.corrects
    if already := next((each for each in report.history if each.pk == version_id), None):
        return already
    client, start, end = draft.dates
    if seen is not None and seen != draft.figures:
        raise _just_changed()
    if obstacles := draft.obstacles():
        raise ValidationError(obstacles)
    finalized = Finalized(
        name=user.signature,
        at=at,
        version=corrects.number + 1 if corrects else 1,
        correction_reason=draft.wording.reason if corrects else "",
        reason_translation=draft.translations.get("reason", "") if corrects else "",
        replaces_at=corrects.at if corrects else None,
    )
    subject = draft.subject(user, finalized)
    cautions = [ValidationError(text, CAUTION) for text in draft.cautions()]
    try:
        subject.others.refuse_in(*draft.typed)
    except ValidationError as error:
        if error.code == FULL_NAME:
            raise
        cautions.append(error)
    subject = subject.with_content(compose(subject))
    pdf = make_pdf("progress", [subject])
    cautions += [ValidationError(on_screen(each), CAUTION) for _subject, each in pdf.warnings]
    if cautions and not despite_cautions:
        raise ValidationError(cautions)
    html = render_to_string("reports/web/body.html", context_for(subject, links=False))
    drafted = drafted_goals(client, (each.progress for each in draft.goals))
    version = ReportVersion(
        id=version_id or uuid.uuid4(),
        edition=subject.edition,
        language=draft.language,
        starts_on=start,
        ends_on=end,
        number=finalized.version,
        reason=finalized.correction_reason,
        user=user,
        name=finalized.name,
        at=at,
        covers_until=min(end, Clinic.load().date_of(at)),
        digest=hashlib.sha256(pdf.content).hexdigest(),
        wording=draft.wording.dump() | {DRAFTED: subject.others.hidden_in(drafted)},
        is_screened=True,
        html=html,
        pdf=pdf.content,
    )
    # Otherwise the PDF, the web version and her screen could each have their own figures.
    records = draft.read_records()
    if records.digests(client.pk, start, end) != draft.records:
        raise _just_changed()
    report.records = records.digests(client.pk, start, version.covers_until)
    return _store(user, draft, version)


@transaction.atomic
def _store(user: User, draft: ReportDraft, version: ReportVersion) -> ReportVersion:
    report, client = draft.report, draft.report.client
    stored = editions_of(client, report.starts_on, report.ends_on).get(report.edition)
    if taken := ReportVersion.objects.filter(pk=version.pk).first():
        if (taken.report.client_id, taken.edition) == (client.pk, report.edition):
            return taken
        version.id = uuid.uuid4()
    expected = (report.pk, report.revision) if report.revision else None
    if (stored and (stored.pk, stored.revision)) != expected or draft.clashes():
        raise ValidationError(_("This report has just been changed or finalized elsewhere."))
    mark_other_editions(report.pk)
    report.starts_on, report.ends_on = version.starts_on, version.ends_on
    report.wording, report.typed_by = draft.wording.settled.dump(), {}
    report.is_open, report.revision = False, report.revision + 1
    report.author, report.saved_at = user, version.at
    report.save()
    report.history = [version, *report.history]
    version.report = report
    version.save()
    detail = {"edition": version.edition, "number": version.number, "digest": version.digest}
    audit.record(
        user, "report.finalize", client.pk, version=version.pk, seal=seal_of(version), **detail
    )
    return version


def _just_changed() -> ValidationError:
    return ValidationError(_("The results just changed. Read them, then finalize again."))
