"""Turns a file's bytes into text."""

import codecs
import re

from django.utils.translation import gettext as _

from therapy.exchange.problems import BadFile
from therapy.exchange.reading.kinds import refuse_other_text

__all__ = ["decode"]

# UTF-32 comes first: its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_BINARY = re.compile(r"[\x00-\x08]")


def decode(data: bytes) -> tuple[str, list[str]]:
    """The text and any warnings. Charset guessers misread short lists of names, so none is used."""
    warnings = []
    try:
        try:
            text = data.decode(_declared_encoding(data) or "utf-8")
        except UnicodeDecodeError:
            if _declared_encoding(data):
                raise
            text = data.decode("cp1252")
            warnings.append(
                _(
                    "The file was read as Windows text. If accented letters look wrong, "
                    "save it as “CSV UTF-8” instead."
                )
            )
    except UnicodeDecodeError as error:
        raise BadFile(_not_text()) from error
    text = text.lstrip("\ufeff").rstrip("\x00\x1a")
    # A stray control character further down is only something that was pasted into a note.
    if "\x00" in text or _BINARY.search(text[:2000].partition("\n")[0]):
        raise BadFile(_not_text())
    refuse_other_text(text)
    return text, warnings


def _declared_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # UTF-16 with no mark: every other byte of a Latin header is zero.
    start = data[:200]
    for zeros, encoding in ((start[1::2], "utf-16-le"), (start[::2], "utf-16-be")):
        if zeros.count(0) > 0.7 * len(zeros):
            return encoding
    return None


def _not_text() -> str:
    return _(
        "This is not a text file, or its text is damaged or in an unusual encoding. "
        "Open the list in a spreadsheet and save it as “CSV UTF-8”."
    )
