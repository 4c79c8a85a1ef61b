"""The grade after one, written in the same way."""

import re

LAST = 12
_WORDS = (
    *("first", "second", "third", "fourth", "fifth", "sixth"),
    *("seventh", "eighth", "ninth", "tenth", "eleventh", "twelfth"),
)
_GRADE = re.compile(r"(?i)((?:grade|gr|g)[ .:-]*)?(.+?)([ -]*(?:grade|gr\.?))?")
_NUMBER = re.compile(r"(?i)(\d\d?)(st|nd|rd|th|\.0)?")
# Not "preschool" or "PK3", which may last another year.
_BEFORE_K = re.compile(r"(?i)(?:p|pre|t)[ -]?k(?:[ -]?4|g|inder(?:garten)?)?|k4|4k")
_K = re.compile(r"(?i)k[gn5]?|0k|5k|kinder(?:garten)?")


def is_last(grade: str) -> bool:
    return _read(grade)[0] == LAST


def next_grade(grade: str) -> str:
    """Empty for the last grade, and for anything that is not plainly one grade."""
    number, before, word, after = _read(grade)
    if number is None or number >= LAST:
        return ""
    if number < 0:
        return f"{before}K{after}"
    number += 1
    if word.casefold() in _WORDS:
        new = _WORDS[number - 1]
        new = new.upper() if word.isupper() else new.title() if word.istitle() else new
    elif word[-2:].casefold() in ("st", "nd", "rd", "th"):
        new = f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(number, 'th') }"
        new = new.upper() if word.isupper() else new
    else:
        new = f"{number:02}" if re.match("0[0-9Kk]", word) else str(number)
    return f"{before}{new}{after}"


def _read(grade: str) -> tuple[int | None, str, str, str]:
    """Its number (kindergarten is 0), then the words before it, its own, and those after."""
    if not (found := _GRADE.fullmatch(" ".join(grade.split()))):
        return None, "", "", ""
    before, word, after = found.groups("")
    number = None
    if digits := _NUMBER.fullmatch(word):
        number = int(digits[1])
    elif word.casefold() in _WORDS:
        number = _WORDS.index(word.casefold()) + 1
    elif _K.fullmatch(word):
        number = 0
    elif _BEFORE_K.fullmatch(word):
        number = -1
    return number, before, word, after
