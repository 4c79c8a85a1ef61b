"""The JSON that a board sends."""

import json
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest


def field_of(request: HttpRequest, name: str) -> Any:
    """None if the body is unreadable, or has no such field."""
    try:
        return json.loads(request.body)[name]
    except (KeyError, RecursionError, RequestDataTooBig, TypeError, ValueError):
        return None
