"""An activity's guide and counters, arranged for reading."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from django.utils.translation import gettext_lazy as _

COUNTER_KINDS = {
    "trials": _("Success or miss"),
    "count": _("Count"),
    "duration": _("Timer"),
    "score": _("Score pad"),
}


@dataclass
class Step:
    text: str
    is_house_rule: bool = False
    house_rules: list[str] = field(default_factory=list)


def steps_of(lines: Iterable[Mapping[str, Any]]) -> list[Step]:
    """House rules go under the usual rule that they refine, so that a long list reads quickly."""
    steps: list[Step] = []
    for is_house_rule, run in groupby(lines, lambda line: bool(line.get("house_rule"))):
        texts = [line["text"] for line in run]
        if is_house_rule and steps:
            # A longer run has moved on to other matters, such as how the game ends.
            refining = 2 if len(texts) == 2 else 1
            steps[-1].house_rules, texts = texts[:refining], texts[refining:]
        steps += [Step(text, is_house_rule) for text in texts]
    return steps
