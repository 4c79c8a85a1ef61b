"""Draws one card: a letter from the s'mores box, a rank and a suit, "back" or "blank"."""

from django.utils.translation import gettext as _
from reportlab.lib.colors import HexColor
from reportlab.pdfgen.canvas import Canvas

from games.cards import SUITS
from therapy.reports.paper.art import draw_art
from therapy.reports.paper.sheets import write_centered

__all__ = ["BACK", "BLANK", "draw_card", "draw_suit", "suit_color", "suit_name"]

BACK, BLANK = "back", "blank"
# In the units of the SVG cards.
_WIDTH, _HEIGHT = 200, 280
_RED, _BLACK, _EDGE = "#c62f22", "#1f2340", "#d9c39c"


def draw_card(canvas: Canvas, face: str, x: float, y: float, width: float) -> None:
    if face == BACK or len(face) == 1:
        draw_art(canvas, f"art/cards/{face}.svg", x, y, width)
        return
    canvas.saveState()
    canvas.translate(x, y)
    canvas.scale(width / _WIDTH, width / _WIDTH)
    canvas.setStrokeColor(HexColor(_EDGE))
    canvas.setLineWidth(2)
    canvas.roundRect(1, 1, _WIDTH - 2, _HEIGHT - 2, 18)
    if face != BLANK:
        _standard_face(canvas, face[0].replace("T", "10"), face[1])
    canvas.restoreState()


def draw_suit(canvas: Canvas, suit: str, middle: float, y: float, width: float) -> None:
    draw_art(canvas, f"play/suits/{SUITS[suit]}.svg", middle - width / 2, y, width)


def suit_name(suit: str) -> str:
    return {"H": _("Hearts"), "S": _("Spades"), "D": _("Diamonds"), "C": _("Clubs")}[suit]


def suit_color(suit: str) -> str:
    return _RED if suit in "HD" else _BLACK


def _standard_face(canvas: Canvas, rank: str, suit: str) -> None:
    """One big rank over one big suit, as on screen, and corners that show in a fanned hand."""
    middle, color = _WIDTH / 2, suit_color(suit)
    _rank(canvas, rank, middle, 168, 104, color)
    draw_suit(canvas, suit, middle, 52, 96)
    write_centered(canvas, suit_name(suit), middle, 24, 19, color)
    for _corner in range(2):
        _rank(canvas, rank, 26, 244, 30, color)
        draw_suit(canvas, suit, 26, 214, 22)
        canvas.translate(_WIDTH, _HEIGHT)
        canvas.rotate(180)


def _rank(canvas: Canvas, rank: str, middle: float, y: float, size: float, color: str) -> None:
    write_centered(canvas, rank, middle, y, size, color)
    if rank in ("6", "9"):  # upside down, each is the other
        width, height = size * 0.44, size * 0.055
        canvas.rect(middle - width / 2, y - size * 0.12, width, height, stroke=0, fill=1)
