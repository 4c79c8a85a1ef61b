"""Django's `date` and `time` filters, remembering how each day and time of day was written."""

from datetime import date, time
from functools import lru_cache
from typing import Any

from django import template
from django.template import defaultfilters
from django.utils.translation import get_language

register = template.Library()


@register.filter("date", expects_localtime=True)
def date_text(value: Any, form: str | None = None) -> str:
    if type(value) is date:
        return _written(defaultfilters.date, value, form, get_language())
    return defaultfilters.date(value, form)


@register.filter("time", expects_localtime=True)
def time_text(value: Any, form: str | None = None) -> str:
    if type(value) is time and not value.tzinfo:
        return _written(defaultfilters.time, value, form, get_language())
    return defaultfilters.time(value, form)


@lru_cache(maxsize=4096)
def _written(write: Any, value: date | time, form: str | None, _language: str | None) -> str:
    text: str = write(value, form)
    return text
