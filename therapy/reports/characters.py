"""Makes typed text safe to draw, in a PDF or an SVG."""

import re
import unicodedata

_LINE_BREAKS = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
# Variation selectors and XML's two non-characters, which no category singles out.
_INVISIBLE = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef\ufffe\uffff]")


def printable(text: str) -> str:
    """Accents joined to their letters, one kind of line break, and no control characters."""
    text = _INVISIBLE.sub("", _LINE_BREAKS.sub("\n", text))
    return unicodedata.normalize("NFC", "".join(map(_shown, text)))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _shown(character: str) -> str:
    category = unicodedata.category(character)
    if character == "\n":
        return character
    if character == "\t" or category == "Zs":
        return " "
    return "" if category in ("Cc", "Cf", "Cs") else character
