"""A goal's chart. `draw_chart` lays it out once; pages get it as SVG and reports paint it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from therapy.reports.charts.description import describe
from therapy.reports.charts.layout import draw_chart
from therapy.reports.charts.svg import data_uri
from therapy.sessions.progress import GoalProgress

__all__ = ["ChartImage", "chart_image", "draw_chart"]

_SCREEN_TEXT_SIZE = 14
# The inside of a card on a phone.
_PHONE_WIDTH, _PHONE_HEIGHT = 330, 240


@dataclass(frozen=True)
class ChartImage:
    uri: str
    alt: str
    width: int
    height: int
    # Drawn only if a page asks: scaled down instead, the chart's words would be too small to read.
    for_phones: Callable[[], "ChartImage"] = field(compare=False, repr=False)

    @property
    def srcset(self) -> str:
        return self.uri.replace(" ", "%20")


def chart_image(
    progress: GoalProgress, *, width: int = 440, height: int = 260, everyday: bool = False
) -> ChartImage:
    """For an <img>. It comes out taller than asked where its labels need the room."""
    drawing = draw_chart(
        progress, width=width, height=height, text_size=_SCREEN_TEXT_SIZE, everyday=everyday
    )
    return ChartImage(
        data_uri(drawing),
        describe(progress),
        drawing.width,
        drawing.height,
        lambda: chart_image(progress, width=_PHONE_WIDTH, height=_PHONE_HEIGHT, everyday=everyday),
    )
