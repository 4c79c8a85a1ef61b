"""Each goal's progress in a finalized report, as plain text for a district's IEP system."""

from dataclasses import dataclass
from typing import Any

from therapy.audit.models import AuditEvent
from therapy.clients.other_children import OtherChildren
from therapy.elsewhere.models import DistrictFormat
from therapy.progress.queries import client_progress
from therapy.reports.models import ReportVersion
from therapy.reports.subject import Edition, Judgement
from therapy.reports.week.drafts import DRAFTED, ReportWording, drafted_goals


@dataclass(frozen=True)
class Statement:
    title: str
    is_objective: bool
    judgement: str
    text: str


def statements_of(
    version: ReportVersion, district: DistrictFormat, others: OtherChildren
) -> list[Statement]:
    """Check first that the report is not outdated."""
    wording, statements = ReportWording.load(version.wording), []
    for goal in others.hidden_in(_as_finalized(version)):
        hers = wording.on(goal["key"])
        # Her words replace the clinical paragraph. To a family they are a comment on the figures.
        is_drafted = hers.paragraph is None or version.edition == Edition.FAMILY
        parts = [
            goal["paragraph"] if is_drafted else "",
            others.hidden_in(hers.paragraph, screened=version.is_screened),
        ]
        usual = Judgement(hers.judgement).label if hers.judgement else ""
        statements.append(
            Statement(
                title=goal["title"],
                is_objective=goal["is_objective"],
                judgement=district.judgements.get(hers.judgement) or str(usual),
                text=" ".join(filter(None, parts)),
            )
        )
    return statements


def lacks_figures(version: ReportVersion) -> bool:
    """An earlier release kept no drafted paragraphs, and the records no longer give the same."""
    stood = AuditEvent.objects.filter(
        client_id=version.report.client_id, action="report.confirm", detail__version=str(version.pk)
    )
    return DRAFTED not in version.wording and stood.exists()


def _as_finalized(version: ReportVersion) -> list[dict[str, Any]]:
    if DRAFTED in version.wording:
        return list(version.wording[DRAFTED])
    client = version.report.client
    goals = drafted_goals(client, client_progress(client, version.starts_on, version.covers_until))
    return [each | {"paragraph": ""} for each in goals] if lacks_figures(version) else goals
