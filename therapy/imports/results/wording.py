"""An import's rows and results in words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.measures.pooling import Pooled
from therapy.measures.scales import duration_text
from therapy.notes.models import LONGEST_TEXT
from therapy.progress.points import points_of
from therapy.sessions.models import Result

_ROWS_NAMED = 10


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


def second_session() -> str:
    return _("The child already has a session in Deftdeck that day. This adds a second one.")


def logged_that_day() -> str:
    return _(
        "The child already has a visit in Deftdeck that day. The results are added, but a session "
        "of the same kind counts once, with the minutes that were logged."
    )


def note_too_long() -> str:
    return _("One session’s notes hold at most %d characters.") % LONGEST_TEXT


def by_rows(found: Mapping[str, Sequence[int] | Sequence[str]]) -> Iterator[str]:
    """Each warning, headed by the numbers of its rows."""
    return (f"{_rows([*dict.fromkeys(map(str, rows))])}: {text}" for text, rows in found.items())


def _rows(rows: list[str]) -> str:
    named = ", ".join(rows[:_ROWS_NAMED])
    if more := len(rows[_ROWS_NAMED:]):
        return _("Rows %(rows)s and %(more)d more") % {"rows": named, "more": more}
    return ngettext("Row %s", "Rows %s", len(rows)) % named
