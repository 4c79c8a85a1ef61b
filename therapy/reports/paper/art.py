"""Draws the screen's own SVG pictures on paper."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files

from reportlab.graphics import renderPDF
from reportlab.graphics.shapes import Drawing
from reportlab.pdfbase.pdfdoc import PDFResourceDictionary
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from therapy.reports.pdf.fonts import main_font

__all__ = ["Picture", "draw_art", "embed_once"]


def draw_art(canvas: Canvas, path: str, x: float, y: float, width: float) -> None:
    """`path` is under therapy/static. The picture keeps its shape, from its lower left corner."""
    drawing = _read(path)
    name = path.removesuffix(".svg").replace("/", "-")
    size = (drawing.width, drawing.height)
    embed_once(canvas, name, size, lambda: renderPDF.draw(drawing, canvas, 0, 0))
    canvas.saveState()
    canvas.translate(x, y)
    canvas.scale(width / drawing.width, width / drawing.width)
    canvas.doForm(name)
    canvas.restoreState()


def embed_once(
    canvas: Canvas, name: str, size: tuple[float, float], draw: Callable[[], object]
) -> None:
    """Keeps what `draw` draws as a form, which any page can then show by name."""
    if canvas.hasForm(name):
        return
    canvas.beginForm(name, 0, 0, *size)
    draw()
    # ReportLab lists a page's gradients and transparency, but forgets those of a form.
    state = vars(canvas)
    resources = PDFResourceDictionary(ExtGState=state["_extgstate"].getState() or {})
    resources.basicFonts()
    resources.setShading(state["_shadingUsed"])
    canvas.endForm(Resources=resources)


class Picture(Flowable):
    def __init__(self, path: str, width: float) -> None:
        super().__init__()
        drawing = _read(path)
        self._path, self.width, self.height = path, width, width * drawing.height / drawing.width

    def draw(self) -> None:
        draw_art(self.canv, self._path, 0, 0, self.width)


@cache
def _read(path: str) -> Drawing:
    # Late, so that the server does not load an XML parser in order to start.
    from svglib.fonts import FontMap
    from svglib.svglib import svg2rlg

    class OurFont(FontMap):
        """The labels ask for the device's font, which a server may not have."""

        def find_font(
            self, font_name: str, weight: str = "normal", style: str = "normal"
        ) -> tuple[str, bool]:
            return main_font(bold=weight != "normal"), True

    drawing = svg2rlg(str(files("therapy") / "static" / path), font_map=OurFont())
    if drawing is None:
        raise ValueError(f"The picture {path} is missing or is not an SVG file.")
    return drawing
