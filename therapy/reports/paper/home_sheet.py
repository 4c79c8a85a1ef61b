"""One page for a family, in its language: what to practice, and a week of boxes to check."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

from django.utils import translation
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from reportlab.lib.colors import HexColor
from reportlab.platypus import Flowable, Spacer

from therapy.accounts.models import Clinic
from therapy.catalog.models import Activity
from therapy.clients.models import Client
from therapy.clients.other_children import OtherChildren
from therapy.reports.charts.marks import ACCENT, GRID, INK, MUTED
from therapy.reports.home_play import safety_advice
from therapy.reports.paper.art import picture
from therapy.reports.paper.sheets import Sheets
from therapy.reports.pdf.blocks import EVERY_CELL, WASH, Blocks, Cell, grid, height_of, rule
from therapy.reports.pdf.text import SMALL, Style, main_font
from therapy.reports.wording import day_text, one_line

_TYPE_SIZES = (13, 12.5, 12, 11.5, 11, 10.5, 10, 9.5, 9)
_SIDE, _TOP, _BOTTOM = 38, 34, 30
# The lines that the family writes on: how far apart, and how many.
_WRITING_LINE, _FEWEST_LINES = 21, 2
_LONGEST_NAME = 30
_OWN_PICTURE = "art/activities/own.svg"


class TooLong(Exception):
    """The activities do not fit on one page, even in the smallest type."""


@dataclass(frozen=True)
class Practice:
    """An activity, in the words that a family reads."""

    name: str
    picture: str
    steps: Sequence[str]
    watch_for: Sequence[str]
    you_need: str = ""
    safety: str = ""
    notice: str = ""


def home_sheet_pdf(client: Client, activities: Sequence[Activity], clinic: Clinic) -> bytes:
    """In the largest type that fits. Raises `TooLong` rather than drop a step or shrink further."""
    others, client = OtherChildren.of(client.pk), copy(client)
    activities = [copy(each) for each in activities]
    with translation.override(client.language):
        others.hide_in(client, *(each for each in activities if each.is_own))
        name = Truncator(one_line(client.short_name)).chars(_LONGEST_NAME)
        practices = [
            _as_typed(each, client.language) if each.is_own else _translated(each, name)
            for each in activities
        ]
        # The title names no child: a browser keeps it in its history.
        page = Sheets(_("Home sheet"), clinic.paper, sideways=False)
        blocks = Blocks(page.width - 2 * _SIDE)
        footer = _footer(blocks, client, clinic, practices)
        for size in _TYPE_SIZES:
            story = _story(blocks, name, safety_advice(client), practices, size)
            used = sum(height_of(part, blocks.width) for part in (*story, *footer))
            lines = int((page.height - _TOP - _BOTTOM - used) // _WRITING_LINE)
            if lines >= _FEWEST_LINES:
                story += [rule(MUTED, 0.5, before=_WRITING_LINE - 0.5)] * lines
                _draw(page, story, page.height - _TOP)
                _draw(page, footer, _BOTTOM + sum(height_of(part, blocks.width) for part in footer))
                return page.finish()
    raise TooLong


def _translated(activity: Activity, child: str) -> Practice:
    def say(text: str) -> str:
        return text and _(text) % {"name": child}

    home = activity.guide["home"]
    return Practice(
        name=_(activity.name),
        picture=activity.picture,
        steps=[say(line) for line in home["steps"]],
        watch_for=[say(line) for line in home["watch_for"]],
        **{key: say(home.get(key, "")) for key in ("you_need", "safety", "notice")},
    )


def _as_typed(activity: Activity, language: str) -> Practice:
    """A clinic's own words are never machine-translated."""
    guide = activity.guide
    typed = guide.get("translations", {}).get(language, {})
    steps = typed.get("how_to_play") or [step["text"] for step in guide.get("how_to_play", [])]
    return Practice(
        name=one_line(typed.get("name") or activity.name),
        picture=_OWN_PICTURE,
        steps=steps or [line for line in activity.summary.splitlines() if line.strip()],
        watch_for=typed.get("watch_for") or guide.get("watch_for", []),
    )


def _story(
    blocks: Blocks, name: str, safety: Sequence[str], practices: Sequence[Practice], size: float
) -> list[Flowable]:
    body, gap = Style(size), Spacer(0, size * 0.7)
    title = _("Practice at home with %(name)s") % {"name": name}
    advice = _(
        "Five or ten minutes a day is plenty. Praise every try, and stop while it is still fun."
    )
    story = [
        blocks.paragraph(title, style=Style(size * 2.3, bold=True, color=ACCENT)),
        blocks.paragraph(advice, style=body),
        *(blocks.paragraph(line, style=replace(body, bold=True)) for line in safety),
    ]
    for practice in practices:
        story += [gap, _card(blocks, practice, body)]
    question = _("What went well? What was hard? Write it here, and send this page back.")
    story += [gap, _week(blocks, practices, body), gap]
    story.append(blocks.paragraph(question, style=replace(body, bold=True)))
    return story + blocks.missing_text_notice()


def _card(blocks: Blocks, practice: Practice, body: Style) -> Flowable:
    size, padding = body.size, body.size * 0.75
    aside, label = Style(size - 1), Style(size - 1, bold=True, color=ACCENT)
    left, right = size * 9 + 2 * padding, blocks.width * 0.27
    middle = blocks.width - left - right
    shown: list[Flowable] = [picture(practice.picture, size * 9)]
    if practice.you_need:
        shown += [Spacer(0, 3), blocks.paragraph(_("You need"), style=label)]
        shown.append(blocks.paragraph(practice.you_need, style=aside))
    how = [blocks.paragraph(practice.name, style=Style(size * 1.45, bold=True, color=ACCENT))]
    for number, step in enumerate(practice.steps, 1):
        row: list[Cell] = [_Number(number, size), blocks.paragraph(step, style=body)]
        widths = [size * 1.8, middle - padding - size * 1.8]
        how.append(grid([row], widths, padding=(size * 0.17, 0)))
    if not practice.steps:  # for her to write on
        how += [rule(MUTED, 0.5, before=_WRITING_LINE) for _line in range(3)]
    if practice.safety:
        warning = (f"{_('Stay safe:')} ", replace(aside, bold=True))
        how += [Spacer(0, 3), blocks.paragraph(warning, practice.safety, style=aside)]
    watch: list[Flowable] = []
    if practice.watch_for:
        watch += [Spacer(0, size * 0.45), blocks.paragraph(_("What to watch for"), style=label)]
    for line in practice.watch_for:
        watch += [Spacer(0, size * 0.4), blocks.paragraph(line, style=aside)]
    return grid(
        [[shown, how, watch]],
        [left, middle, right],
        ("LEFTPADDING", (1, 0), (1, 0), 0),
        ("BACKGROUND", (2, 0), (2, 0), WASH if watch else "#ffffff"),
        ("BOX", *EVERY_CELL, 1.1, ACCENT),
        padding=(padding, padding),
        cornerRadii=[10] * 4,
    )


def _week(blocks: Blocks, practices: Sequence[Practice], body: Style) -> Flowable:
    size = body.size
    day, thumbnail = blocks.width * 0.075, size * 2.6
    heading = [
        blocks.paragraph(_("Our week"), style=Style(size * 1.45, bold=True, color=ACCENT)),
        blocks.paragraph(_("Check a box each time you practice."), style=Style(size - 1)),
    ]
    day_style = replace(body, bold=True, centered=True)
    days = [blocks.paragraph(str(name), style=day_style) for name in WEEKDAYS_ABBR.values()]
    rows: list[list[Cell]] = [[heading, "", *days]]
    for each in practices:
        name = blocks.paragraph(each.name, style=replace(body, bold=True))
        rows.append([picture(each.picture, thumbnail), name, *[_Box(size * 1.9)] * len(days)])
    return grid(
        rows,
        [thumbnail + 8, blocks.width - thumbnail - 8 - day * len(days), *[day] * len(days)],
        ("SPAN", (0, 0), (1, 0)),
        ("VALIGN", *EVERY_CELL, "MIDDLE"),
        ("VALIGN", (0, 0), (-1, 0), "BOTTOM"),
        ("ALIGN", (2, 0), (-1, -1), "CENTER"),
        ("LINEBELOW", *EVERY_CELL, 0.6, GRID),
        padding=(size * 0.27, 0),
    )


def _footer(
    blocks: Blocks, client: Client, clinic: Clinic, practices: Sequence[Practice]
) -> list[Flowable]:
    facts = [str(client), clinic.name, _("Occupational therapy"), day_text(clinic.today())]
    facts += [_("Fictional demo data")] if clinic.is_demo else []
    lines = [" · ".join(one_line(fact) for fact in facts if fact)]
    lines += [each.notice for each in practices if each.notice]
    return [Spacer(0, 6), *(blocks.paragraph(line, style=SMALL) for line in lines)]


def _draw(page: Sheets, parts: Sequence[Flowable], top: float) -> None:
    for part in parts:
        top -= height_of(part, page.width - 2 * _SIDE)
        part.drawOn(page.canvas, _SIDE, top + part.getSpaceAfter())


class _Number(Flowable):
    """A step's number, in a disk as tall as a line of text."""

    def __init__(self, number: int, size: float) -> None:
        super().__init__()
        self._number, self._size = number, size
        self.width = self.height = size * 1.28

    def draw(self) -> None:
        radius = self.width / 2
        self.canv.setFillColor(HexColor(ACCENT))
        self.canv.circle(radius, radius, radius, stroke=0, fill=1)
        self.canv.setFillColor(HexColor("#ffffff"))
        self.canv.setFont(main_font(bold=True), self._size * 0.88)
        self.canv.drawCentredString(radius, self._size * 0.35, str(self._number))


class _Box(Flowable):
    def __init__(self, side: float) -> None:
        super().__init__()
        self.width = self.height = side

    def draw(self) -> None:
        self.canv.setStrokeColor(HexColor(INK))
        self.canv.setLineWidth(1)
        self.canv.roundRect(0, 0, self.width, self.height, 4)
