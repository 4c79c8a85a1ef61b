"""Between the builder's values and a goal's fields with its criterion's terms."""

from collections.abc import Mapping
from typing import Any

from therapy.catalog.scales import Source
from therapy.goals.forms.fields import field_value
from therapy.goals.measures import FIXED_DIRECTIONS, Measure

LEVEL_FIELDS = [f"level_{index}" for index in range(5)]
_SCREEN_FIELDS = ("screen_measure", "screen_measure_label", "access")


def initial_from(fields: Mapping[str, Any], criterion: Mapping[str, Any]) -> dict[str, Any]:
    """The form's starting values, from a goal's fields and its criterion's terms."""
    measure = fields["measure"]
    return {
        **fields,
        **criterion,
        **dict(zip(LEVEL_FIELDS, fields["attainment_levels"], strict=False)),
        "direction": "higher" if fields["higher_is_better"] else "lower",
        "out_of": criterion["out_of"] if criterion["out_of"] > criterion["needed"] else None,
        f"target_{measure}": field_value(criterion["threshold"]),
        f"baseline_{measure}": field_value(fields.get("baseline")),
    }


def unused_fields(measure: str, source: str | None) -> list[str]:
    others = [each for each in Measure.values if each != measure]
    applies = {
        "min_trials": measure == Measure.ACCURACY,
        "measured_by": source == Source.SCREEN,
        "access": measure == Measure.REACTION,
        "unit": measure in (Measure.COUNT, Measure.RATE),
        "max_assistance": measure != Measure.ASSISTANCE,
        "direction": measure not in FIXED_DIRECTIONS,
        **dict.fromkeys(LEVEL_FIELDS, measure == Measure.ATTAINMENT),
    }
    return [
        *(f"{kind}_{other}" for kind in ("target", "baseline") for other in others),
        *(name for name, used in applies.items() if not used),
    ]


def goal_and_terms(values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    measure = values["measure"]
    is_scale = measure == Measure.ATTAINMENT
    fields = {
        **{name: values.get(name, "") for name in ("title", "task", "conditions", "unit")},
        **{name: values.get(name) for name in ("source", "measured_by", "starts_on", "due_on")},
        **{name: values.get(name, "") for name in _SCREEN_FIELDS},
        "measure": measure,
        "higher_is_better": FIXED_DIRECTIONS.get(measure, values.get("direction") != "lower"),
        "baseline": values.get(f"baseline_{measure}"),
        "attainment_levels": [values.get(name, "") for name in LEVEL_FIELDS] if is_scale else [],
    }
    terms = {
        "threshold": values.get(f"target_{measure}"),
        "min_trials": values.get("min_trials") or 1,
        "max_assistance": values.get("max_assistance"),
        "min_level": values.get("min_level") if values.get("measured_by") else None,
        "needed": values.get("needed"),
        "out_of": values.get("out_of") or values.get("needed"),
    }
    return fields, terms
