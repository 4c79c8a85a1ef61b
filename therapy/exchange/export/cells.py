"""A stored value as a cell holds it."""

import json
from datetime import UTC, date, datetime, time
from decimal import Decimal
from uuid import UUID

__all__ = ["Cell", "cell_of"]

Cell = str | bool | int | float | Decimal | date | None


def cell_of(value: object) -> Cell:
    match value:
        case datetime():
            return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
        case Decimal():
            return int(value) if value == int(value) else value.normalize()
        case None | str() | int() | float() | date():
            return value
        case UUID():
            return str(value)
        case time():
            return value.isoformat()
        case list() | tuple() | dict():
            return json.dumps(value, ensure_ascii=False, separators=(",", ":")) if value else None
    raise TypeError(f"a {type(value).__name__} cannot go in a cell")
