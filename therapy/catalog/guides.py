"""An activity's guide and counters, arranged for reading."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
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
    """A house rule goes under the usual rule before it, so that a long list stays short."""
    steps: list[Step] = []
    for line in lines:
        is_house_rule = bool(line.get("house_rule"))
        if is_house_rule and steps and not steps[-1].is_house_rule:
            steps[-1].house_rules.append(line["text"])
        else:
            steps.append(Step(line["text"], is_house_rule))
    return steps
