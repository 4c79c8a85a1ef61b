"""Rows that are sound by themselves, but disagree with another row of the same session."""

from collections.abc import Iterable, Iterator, Mapping

from django.utils.translation import gettext as _

from therapy.exchange.problems import Problem
from therapy.exchange.results.entries import Entry

__all__ = ["conflicts"]


def conflicts(entries: Iterable[Entry], headers: Mapping[str, str]) -> Iterator[Problem]:
    texts = {
        "minutes": _(
            "Row %d gives this session another length. Give its whole length once, "
            "or the same on each row."
        ),
        "phase": _("Row %d puts this goal in the other phase on the same day."),
        "target": _("Row %d gives this goal another target on the same day."),
    }
    first: dict[tuple[object, ...], tuple[int, object]] = {}
    for entry in entries:
        for name, goal, value in (
            ("minutes", "", entry.minutes),
            ("phase", entry.title_key, entry.is_baseline),
            ("target", entry.title_key, entry.target),
        ):
            if value is not None:
                key = (name, entry.client.pk, entry.day, goal)
                row, earlier = first.setdefault(key, (entry.row, value))
                if earlier != value:
                    yield Problem(texts[name] % row, entry.row, headers[name])
