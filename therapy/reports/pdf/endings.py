"""Keeps a signature on the same page as some of what it signs."""

from collections.abc import Sequence

from reportlab.platypus import CondPageBreak, Flowable, FrameBreak, KeepTogether
from reportlab.platypus.doctemplate import NullActionFlowable

__all__ = ["Together", "ending_with"]

# In points: the tallest last section that moves whole, and how much of a taller one moves.
_SHORT_SECTION, _TALLEST_TOGETHER, _CARRIED = 200, 520, 36
_ANY_HEIGHT = 1e6


class Together(KeepTogether):
    """Parts that share a page if they can. Unlike its base, it shows what they are."""

    def __init__(self, parts: Sequence[Flowable]) -> None:
        super().__init__(list(parts))
        self.parts = list(parts)


def ending_with(story: Sequence[Flowable], closing: Flowable, width: float) -> list[Flowable]:
    """The story and then `closing`, which never starts a page."""
    if not story:
        return [closing]
    *before, last = story
    if isinstance(last, Together):
        if sum(_height(part, width) for part in last.parts) > _TALLEST_TOGETHER:
            return [*before, *ending_with(last.parts, closing, width)]
        return [*before, Together([*last.parts, closing])]
    height = 0.0
    for index in reversed(range(len(story))):
        if isinstance(story[index], CondPageBreak):
            return [*story[:index], Together([*story[index + 1 :], closing])]
        if isinstance(story[index], Together):
            break
        height += _height(story[index], width)
        if height > _SHORT_SECTION:
            break
    return [*before, _Ending(last, closing)]


class _Ending(Flowable):
    """A paragraph or table that breaks early if `closing` would not fit under it."""

    def __init__(self, last: Flowable, closing: Flowable, *, has_moved: bool = False) -> None:
        super().__init__()
        self._last, self._closing, self._has_moved = last, closing, has_moved

    def wrap(self, width: float, _room: float) -> tuple[float, float]:
        return width, _ANY_HEIGHT  # never fits, so that `split` decides

    def split(self, width: float, room: float) -> list[Flowable]:
        # ReportLab lays out the pieces afresh only if the first is an action.
        afresh, last, closing = NullActionFlowable(), self._last, self._closing
        height = _height(last, width)
        if height + _height(closing, width) <= room:
            return [afresh, last, closing]
        here = min(room, height - _CARRIED)
        pieces = last.splitOn(self.canv, width, here) if here > _CARRIED else []
        if len(pieces) > 1:
            rest = _Ending(pieces[-1], closing, has_moved=True)
            return [afresh, *pieces[:-1], FrameBreak(), rest]
        if self._has_moved:
            return [afresh, last, closing]
        return [FrameBreak(), _Ending(last, closing, has_moved=True)]


def _height(flowable: Flowable, width: float) -> float:
    _width, height = flowable.wrap(width, _ANY_HEIGHT)
    return height + flowable.getSpaceBefore() + flowable.getSpaceAfter()
