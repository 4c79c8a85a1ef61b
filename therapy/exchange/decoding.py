"""Turns a file's bytes into text, or says what kind of file it is instead."""

import codecs
import re

from django.utils.translation import gettext as _

from therapy.exchange.problems import BadFile

__all__ = ["MAX_BYTES", "decode"]

MAX_BYTES = 50_000_000

# UTF-32 comes first: its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_BINARY = re.compile(r"[\x00-\x08]")
_MARKUP = re.compile(r"\s*(<(!doctype|html|\?xml|table|meta)|\{\\rtf|[\[{]\s*[{\"])", re.IGNORECASE)


def decode(data: bytes) -> tuple[str, list[str]]:
    """The text and any warnings. Charset guessers misread short lists of names, so none is used."""
    if len(data) > MAX_BYTES:
        raise BadFile(
            _("This file is larger than %d MB. Remove the columns you do not need, or split it.")
            % (MAX_BYTES // 1_000_000)
        )
    if advice := _other_kind(data):
        raise BadFile(advice)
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
    if _BINARY.search(text):
        raise BadFile(_not_text())
    if _MARKUP.match(text):
        raise BadFile(
            _(
                "This is a web page, or an XML, JSON or rich-text file. "
                "Put the table in a spreadsheet and save it as CSV."
            )
        )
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


def _other_kind(data: bytes) -> str | None:
    if data.startswith(b"%PDF"):
        return _("This is a PDF. Ask whoever made it for the same list as a CSV file.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return _(
            "This is an old Excel workbook (.xls) or another Office file. "
            "Open it and save it as “CSV UTF-8”."
        )
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        if b"xl/workbook" in data:
            return _("This is an Excel workbook (.xlsx). Open it and save it as “CSV UTF-8”.")
        if b"word/document" in data:
            return _("This is a Word document. Put its table in a spreadsheet and save it as CSV.")
        if b"opendocument.spreadsheet" in data or b"Index/Document.iwa" in data:
            return _("This is a Numbers or OpenDocument spreadsheet. Open it and export it as CSV.")
        return _("This is a zip archive. Unpack it and use the CSV file inside.")
    if data.startswith((b"\x89PNG", b"\xff\xd8\xff", b"GIF8")):
        return _("This is a picture. Type the list into a spreadsheet and save it as CSV.")
    return None
