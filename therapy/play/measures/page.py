"""Arranges a seat's stored findings for the after-game page. It works nothing out afresh."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from therapy.play.measures.pictures import times_picture, touch_map

__all__ = ["page_of"]

Rows = Mapping[str, Mapping[str, Any]]


def page_of(findings: Mapping[str, Any]) -> dict[str, Any]:
    rows = {row["key"]: row for row in findings["rows"]}

    def group(*names: str) -> list[Mapping[str, Any]]:
        return [row for key, row in rows.items() if key.partition(".")[0] in names]

    main = [row for row in rows.values() if row.get("headline") or row in group("reaction")]
    mix_ups = sorted(findings["mix_ups"], key=lambda each: -each[2])
    # One slip must not fill its bar.
    longest = max([5, *(times for _card, _other, times in mix_ups)])
    return {
        "first_try": findings["first_try"],
        "main": main,
        "times": times_picture(findings["times"], rows.get("reaction.median", {}).get("value")),
        "timed": sum(ms is not None and not why for ms, why in findings["times"]),
        "trials": len(findings["times"]),
        "left_out": _left_out(findings["left_out"]),
        "thirds": _pairs(rows, "thirds.first", "thirds.last"),
        "map": touch_map(findings),
        "touches": findings["touches"],
        "marks": Counter(mark["kind"] for mark in findings["marks"]),
        "sides": _pairs(rows, "sides.left", "sides.right"),
        "gap": rows.get("sides.gap"),
        "drags": group("drags"),
        "mix_ups": [
            {"card": card, "other": other, "times": times, "bar": 100 * times // longest}
            for card, other, times in mix_ups
        ],
        "kinds": group("first_try"),
        "others": [row for row in group("turns", "errors", "counts") if row not in main],
    }


def _pairs(rows: Rows, one: str, other: str) -> list[tuple[str, str, str]]:
    labels = {"first_try": _("First try"), "reaction": _("Median time")}
    return [
        (label, rows[f"{one}.{name}"]["text"], rows[f"{other}.{name}"]["text"])
        for name, label in labels.items()
        if f"{one}.{name}" in rows
    ]


def _left_out(counts: Mapping[str, int]) -> list[str]:
    reasons = {
        "wrong": _("%d not right on the first try"),
        "too_quick": _("%d under 150 ms"),
        "paused": _("%d with a pause or a reload"),
        "other_way": _("%d made another way than most"),
        "untimed": _("%d with no time"),
    }
    return [text % counts[why] for why, text in reasons.items() if counts.get(why)]
