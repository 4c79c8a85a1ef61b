"""An import's rows and results in words."""

from collections import defaultdict
from collections.abc import Iterable

from django.utils.translation import gettext as _

from therapy.imports.problems import by_rows
from therapy.measures.pooling import Pooled
from therapy.measures.scales import duration_text
from therapy.notes.models import LONGEST_TEXT
from therapy.progress.points import points_of
from therapy.sessions.models import Result


def skipped_by_reason(skipped: Iterable[tuple[int, str]]) -> list[str]:
    rows = defaultdict(list)
    for row, reason in skipped:
        rows[f"{reason}."].append(row)
    return list(by_rows(rows))


def result_text(result: Result) -> str:
    if result.goal and (points := points_of(result.goal, [result], ())):
        return points[0].text
    pooled = Pooled.of([result])
    parts = [
        pooled.accuracy_text(),
        "" if result.count is None else _("Count: %d") % result.count,
        "" if result.seconds is None else duration_text(result.seconds),
    ]
    return ", ".join(filter(None, parts)) or _("Worked on")


def note_too_long() -> str:
    return _("One session’s notes hold at most %d characters.") % LONGEST_TEXT
