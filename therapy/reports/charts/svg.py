"""A drawing as a small SVG that needs no font but the device's own.

ReportLab's own SVG names the PDF's fonts and spends a long tag on every point.
"""

import re
from collections.abc import Sequence
from html import escape
from urllib.parse import quote

from therapy.reports.charts.marks import (
    ACCENT,
    Drawing,
    Label,
    Lines,
    Mark,
    Position,
    Shape,
    Symbols,
)

_RARE = re.compile(r"[^\w /=:;,'().~<>#-]+", re.ASCII)


def data_uri(drawing: Drawing) -> str:
    # Numbers and attributes need no escapes, which keeps this shorter than base64.
    text = _RARE.sub(lambda found: quote(found[0]), svg(drawing))
    return "data:image/svg+xml," + text.replace("<", "%3C").replace(">", "%3E").replace("#", "%23")


def svg(drawing: Drawing) -> str:
    width, height = drawing.width, drawing.height
    return (
        f"<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' "
        f"viewBox='0 0 {width} {height}' font-family='Helvetica,Arial,sans-serif' "
        f"font-size='{_number(drawing.text_size)}' fill='none' stroke-linejoin='round'>"
        f"{''.join(map(_element, drawing.marks))}</svg>"
    )


def _element(mark: Mark) -> str:
    if isinstance(mark, Label):
        anchor = "" if mark.anchor == "start" else f" text-anchor='{mark.anchor}'"
        place = f"x='{_number(mark.x)}' y='{_number(mark.y)}'"
        return f"<text {place} fill='{mark.color}'{anchor}>{escape(mark.text)}</text>"
    if isinstance(mark, Lines):
        dashes = " ".join(map(_number, mark.pen.dashes))
        extra = f" stroke-dasharray='{dashes}'" if dashes else ""
        return _path("".join(map(_polyline, mark.paths)), mark.pen.color, mark.pen.width, extra)
    return _symbols(mark)


def _symbols(mark: Symbols) -> str:
    radius, side = mark.radius, _number(2 * mark.radius)
    if mark.shape is Shape.DOT:
        dots = "".join(f"{_polyline([center])}h0" for center in mark.centers)
        return _path(dots, ACCENT, 2 * radius, " stroke-linecap='round'")
    square = mark.shape is Shape.SQUARE
    outline = f"h{side}v{side}h-{side}z" if square else f"l{side} {side}m0-{side}l-{side} {side}"
    steps = "".join(_polyline([(x - radius, y - radius)]) + outline for x, y in mark.centers)
    return _path(steps, ACCENT, radius * 0.42, " fill='#fff'" if square else "")


def _path(steps: str, color: str, width: float, extra: str) -> str:
    if not steps:
        return ""
    return f"<path d='{steps}' stroke='{color}' stroke-width='{_number(width)}'{extra}/>"


def _polyline(places: Sequence[Position]) -> str:
    return "M" + " ".join(f"{_number(x)} {_number(y)}" for x, y in places)


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")
