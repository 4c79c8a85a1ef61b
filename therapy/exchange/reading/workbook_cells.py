"""A workbook's cell as the text that a person would have typed into it."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from therapy.exchange.reading.table import tidy

__all__ = ["cell_text"]

_EXACT_DIGITS = 10**15  # a spreadsheet keeps fifteen
# Control characters, and an underscore that would read as the start of one.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F)_")
_NOT_SHOWN = re.compile(r"\[[^\]]*\]|[_*].")
_LITERAL = re.compile(r'"([^"]*)"|\\(.)')


def cell_text(cell: Any) -> str:
    """Dates come as 2017-03-24, percentages as 80%, and 4512 formatted 000000 as 004512."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return tidy(_ESCAPED.sub(lambda found: chr(int(found[1], 16)), value))
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime):
        has_time = value.time() != time()
        return value.isoformat(" ", "seconds") if has_time else value.date().isoformat()
    if isinstance(value, date | time | timedelta):
        return str(value)
    return _number(Decimal(f"{value:.15g}"), cell.number_format or "")


def _number(number: Decimal, number_format: str) -> str:
    if not number.is_finite() or abs(number) >= _EXACT_DIGITS:
        return f"{number:E}"
    is_percentage, denominator, padding = _meaning(number_format)
    if is_percentage:
        return f"{(number * 100).normalize():f}%"
    if denominator and abs(number * denominator - round(number * denominator)) < 1e-9:
        return f"{round(number * denominator)}/{denominator}"
    if padding and number >= 0 and number == int(number):
        before, pattern = padding
        digits = str(int(number)).zfill(pattern.count("0"))
        spare = len(digits) - pattern.count("0")
        return before + digits[:spare] + pattern.replace("0", "{}").format(*digits[spare:])
    return f"{number:f}"


@lru_cache(maxsize=256)
def _meaning(number_format: str) -> tuple[bool, int, tuple[str, str] | None]:
    """Whether it is a percentage; a fixed denominator; an ID's prefix and pattern of digits."""
    shown = _NOT_SHOWN.sub("", number_format.partition(";")[0])
    codes = _LITERAL.sub("", shown)
    fraction = re.search(r"[?#0]/([1-9][0-9]{0,3})$", codes)
    plain = _LITERAL.sub(lambda literal: literal[1] or literal[2] or "", shown)
    padded = re.fullmatch(r"([A-Za-z]{0,6}-?)(0[0 -]{0,30}0)", plain)
    return "%" in codes, int(fraction[1]) if fraction else 0, padded and (padded[1], padded[2])
