"""Which drafts of a period can be finalized with no question asked, read for all at once."""

from collections.abc import Iterable

from therapy.clients.other_children import Caseloads, OtherChildren
from therapy.reports.pdf.text import FONTS_IN_USE, Typesetter
from therapy.reports.subject import Judgement
from therapy.reports.week.drafts import ReportDraft, ReportWording
from therapy.reports.week.queries import QueuedReport
from therapy.reports.week.records import Records


def ready_among(entries: Iterable[QueuedReport]) -> list[QueuedReport]:
    """The entries are of one period. `finalize` has the last word, since it draws the PDF."""
    judged = [(each, each.report) for each in entries if each.report and each.is_judged]
    if not judged:
        return []
    ids, period = [each.client.pk for each, _report in judged], judged[0][0].period
    days = period.starts_on, period.ends_on
    records, caseloads = Records(ids, *days), Caseloads(ids)
    return [
        each
        for each, report in judged
        if not _raises_a_question(
            ReportDraft(report, ReportWording.load(report.wording)),
            each,
            records.digests(each.client.pk, *days),
            caseloads.around(each.client.pk),
        )
    ]


def _raises_a_question(
    draft: ReportDraft, entry: QueuedReport, figures: dict[str, str], others: OtherChildren
) -> bool:
    draft.report.client = entry.client
    said = {key: each for key, each in draft.wording.goals.items() if key in figures}
    if any(each.is_touched and each.basis != figures[key] for key, each in said.items()):
        return True
    typed, typesetter = draft.typed_with(said.values()), Typesetter()
    with FONTS_IN_USE:
        typesetter.text_width(" ".join([str(entry.client), *typed]))
    if typesetter.warnings or any(map(others.found_in, typed)):
        return True
    # Only this judgment needs the child's progress to be read.
    says_met = any(each.judgement == Judgement.MET for each in said.values())
    return says_met and any(goal.cautions() for goal in draft.goals)
