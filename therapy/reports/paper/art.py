"""Draws the screen's own SVG pictures on paper."""

from collections.abc import Callable
from copy import copy
from functools import cache
from importlib.resources import files
from typing import Any

from reportlab.graphics import renderPDF
from reportlab.graphics.shapes import Drawing
from reportlab.pdfbase.pdfdoc import PDFResourceDictionary
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from therapy.reports.pdf.fonts import main_font

__all__ = ["Picture", "draw_art"]

_RINGS = 30


def draw_art(canvas: Canvas, path: str, x: float, y: float, width: float) -> None:
    """`path` is under therapy/static. The picture keeps its shape, from its lower left corner."""
    drawing = _read(path)
    name = path.removesuffix(".svg").replace("/", "-")
    size = (drawing.width, drawing.height)
    _embed_once(canvas, name, size, lambda: renderPDF.draw(drawing, canvas, 0, 0))
    canvas.saveState()
    canvas.translate(x, y)
    canvas.scale(width / drawing.width, width / drawing.width)
    canvas.doForm(name)
    canvas.restoreState()


def _embed_once(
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
    from svglib.svglib import SvgRenderer, load_svg_file

    class OurFont(FontMap):
        """The labels ask for the device's font, which a server may not have."""

        def find_font(
            self, font_name: str, weight: str = "normal", style: str = "normal"
        ) -> tuple[str, bool]:
            return main_font(bold=weight != "normal"), True

    source = str(files("therapy") / "static" / path)
    svg = load_svg_file(source)
    if svg is None:
        raise ValueError(f"The picture {path} is missing or is not an SVG file.")
    _glows_as_rings(svg)
    return SvgRenderer(source, font_map=OurFont()).render(svg)


def _glows_as_rings(svg: Any) -> None:
    """svglib paints a glow that fades to nothing as a solid disk. Faint disks, stacked, fade."""
    for gradient in svg.iterfind(".//{*}radialGradient"):
        center, edge = gradient[0], gradient[-1]
        if edge.get("stop-opacity") != "0":
            continue
        step = float(center.get("stop-opacity", 1)) / _RINGS
        for glow in svg.findall(f".//{{*}}circle[@fill='url(#{gradient.get('id')})']"):
            for ring in range(_RINGS):
                disk = copy(glow)
                disk.set("r", str(float(glow.get("r")) * (1 - (ring + 0.5) / _RINGS)))
                disk.set("fill", center.get("stop-color"))
                disk.set("opacity", str(step / (1 - ring * step)))
                glow.addprevious(disk)
            glow.getparent().remove(glow)
