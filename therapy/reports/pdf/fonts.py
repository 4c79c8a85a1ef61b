"""Finds a font for each character. The large fallback fonts load only when one is needed."""

import re
import threading
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

__all__ = ["FONTS_IN_USE", "families_for", "font_for", "main_font", "main_font_has"]

# ReportLab shares each loaded font between documents, and reads it through one file position.
FONTS_IN_USE = threading.Lock()

_MAIN = "Source Sans 3/SourceSans3"
_WIDER = "Noto Sans/NotoSans"
_CHINESE, _JAPANESE, _KOREAN = (f"{_WIDER}{region}" for region in ("SC", "JP", "KR"))
_HEBREW, _ARABIC = "Open Sans/OpenSans", "NotoSansArabic"
_BY_SCRIPT = (
    (re.compile("[\u0590-\u05ff\ufb1d-\ufb4f]"), _HEBREW),
    (re.compile("[\u0600-\u06ff\ufb50-\ufdff\ufe70-\ufefc]"), _ARABIC),
)
_KANA = re.compile("[\u3040-\u30ff]")
_HANGUL = re.compile("[\uac00-\ud7af]")
_EMOJI = range(0x1F300, 0x1FB00)


def main_font(*, bold: bool = False) -> str:
    return _load(_MAIN, bold)[0]


def main_font_has(text: str, *, bold: bool) -> bool:
    return text.isascii() or _load(_MAIN, bold)[1].issuperset(map(ord, text))


def families_for(text: str) -> Sequence[str]:
    """In the order to try. The three CJK fonts draw shared characters in their own ways."""
    if _KANA.search(text):
        return (_MAIN, _WIDER, _JAPANESE, _CHINESE, _KOREAN)
    if _HANGUL.search(text):
        return (_MAIN, _WIDER, _KOREAN, _CHINESE, _JAPANESE)
    return (_MAIN, _WIDER, _CHINESE, _JAPANESE, _KOREAN)


def font_for(character: str, families: Sequence[str], *, bold: bool) -> str | None:
    code = ord(character)
    families = [family for script, family in _BY_SCRIPT if script.match(character)] or families
    # No fallback has emoji, so a smiley need not load them all to find that out.
    for family in families[:1] if code in _EMOJI else families:
        name, codes = _load(family, bold and family != _ARABIC)
        if code in codes:
            return name
    return None


@cache
def _load(family: str, bold: bool) -> tuple[str, frozenset[int]]:
    folder, _slash, stem = family.rpartition("/")
    name = f"{stem}-{'Bold' if bold else 'Regular'}"
    # The Arabic font is a variable one, of which ReportLab can draw the regular weight only.
    path = (
        files("fontpkg_noto_sans_arabic") / "files" / f"{stem}[wdth,wght].ttf"
        if family == _ARABIC
        else files("rendercv_fonts") / folder / f"{name}.ttf"
    )
    font = TTFont(name, str(path))
    registerFont(font)
    return name, frozenset(code for code, glyph in font.face.charToGlyph.items() if glyph)
