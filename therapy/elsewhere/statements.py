"""Each goal's progress in a finalized report, as plain text for a district's IEP system."""

from dataclasses import dataclass

from therapy.clients.other_children import OtherChildren
from therapy.elsewhere.models import DistrictFormat
from therapy.progress.queries import client_progress
from therapy.reports.drafting import draft_paragraph
from therapy.reports.models import ReportVersion
from therapy.reports.subject import Edition, Judgement
from therapy.reports.week.drafts import ReportWording


@dataclass(frozen=True)
class Statement:
    title: str
    is_objective: bool
    judgement: str
    text: str


def statements_of(
    version: ReportVersion, district: DistrictFormat, others: OtherChildren
) -> list[Statement]:
    """Drafted sentences come from the records, so check first that the report is not outdated."""
    client, wording = version.report.client, ReportWording.load(version.wording)
    statements = []
    for progress in client_progress(client, version.starts_on, version.covers_until):
        hers = wording.on(str(progress.goal.pk))
        # Her words replace the clinical paragraph. To a family they are a comment on the figures.
        is_drafted = hers.paragraph is None or version.edition == Edition.FAMILY
        parts = [
            others.hidden_in(draft_paragraph(progress, client)) if is_drafted else "",
            others.hidden_in(hers.paragraph, screened=version.is_screened),
        ]
        usual = Judgement(hers.judgement).label if hers.judgement else ""
        statements.append(
            Statement(
                title=others.hidden_in(progress.goal.title),
                is_objective=progress.goal.parent_id is not None,
                judgement=district.judgements.get(hers.judgement) or str(usual),
                text=" ".join(filter(None, parts)),
            )
        )
    return statements
