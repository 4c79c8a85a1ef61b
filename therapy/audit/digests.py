"""The digests that the trail stores. Stored ones must match for ever: never change the rule."""

import hashlib
import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from decimal import Decimal
from uuid import UUID

_WHOLE_FLOAT = re.compile(r"\.0(?:[,\]}]|$)|\de\+")


def digest_of(content: object) -> str:
    return hashlib.sha256(canonical(content)).hexdigest()


def digest_of_fields(row: object, names: Iterable[str]) -> str:
    return digest_of([getattr(row, name) for name in names])


def digest_of_list(client_ids: Iterable[UUID]) -> str:
    return digest_of(sorted(map(str, client_ids)))


def canonical(content: object) -> bytes:
    """The same bytes before and after either database has stored the content."""
    text = _ENCODER.encode(content)
    if _WHOLE_FLOAT.search(text):
        # PostgreSQL gives 1e+16 back as an integer, and -0.0 as 0.0.
        text = _ENCODER.encode(json.loads(text, parse_float=_number))
    return text.encode()


def _number(text: str) -> int | float:
    value = float(text)
    return int(Decimal(text)) if value.is_integer() else value


def _as_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="microseconds")
    return str(value)


_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=_as_text)
