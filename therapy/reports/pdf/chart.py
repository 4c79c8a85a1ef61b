"""Paints a chart's drawing on a PDF page."""

from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import Flowable

from therapy.reports.charts.marks import ACCENT, Drawing, Label, Lines, Pen, Shape, Symbols
from therapy.reports.pdf.text import Typesetter


class Chart(Flowable):
    def __init__(self, drawing: Drawing, text: Typesetter) -> None:
        super().__init__()
        self.width, self.height = drawing.width, drawing.height
        self._drawing = drawing
        # Set now, so that any warning is known before the pages are laid out.
        self._runs = {m.text: text.runs(m.text) for m in drawing.marks if isinstance(m, Label)}

    def draw(self) -> None:
        self.canv.setLineJoin(1)
        for mark in self._drawing.marks:
            if isinstance(mark, Label):
                self._label(mark)
            elif isinstance(mark, Lines):
                self._lines(mark)
            else:
                self._symbols(mark)

    def _label(self, label: Label) -> None:
        size, runs = self._drawing.text_size, self._runs[label.text]
        length = sum(stringWidth(run, font, size) for font, run in runs)
        left = label.x - length * {"start": 0, "middle": 0.5, "end": 1}[label.anchor]
        line = self.canv.beginText(left, self.height - label.y)
        line.setFillColor(label.color)
        for font, run in runs:
            line.setFont(font, size)
            line.textOut(run)
        line.textLine()
        self.canv.drawText(line)

    def _lines(self, lines: Lines) -> None:
        self._take(lines.pen)
        for (first_x, first_y), *rest in lines.paths:
            path = self.canv.beginPath()
            path.moveTo(first_x, self.height - first_y)
            for x, y in rest:
                path.lineTo(x, self.height - y)
            self.canv.drawPath(path)

    def _symbols(self, symbols: Symbols) -> None:
        canvas, radius = self.canv, symbols.radius
        self._take(Pen(ACCENT, radius * 0.42))
        canvas.setFillColor(ACCENT if symbols.shape is Shape.DOT else "#ffffff")
        for x, down in symbols.centers:
            y = self.height - down
            if symbols.shape is Shape.DOT:
                canvas.circle(x, y, radius, stroke=0, fill=1)
            elif symbols.shape is Shape.SQUARE:
                canvas.rect(x - radius, y - radius, 2 * radius, 2 * radius, fill=1)
            else:
                canvas.line(x - radius, y - radius, x + radius, y + radius)
                canvas.line(x - radius, y + radius, x + radius, y - radius)

    def _take(self, pen: Pen) -> None:
        self.canv.setStrokeColor(pen.color)
        self.canv.setLineWidth(pen.width)
        self.canv.setDash(list(pen.dashes))
