"""Progress reporting: wrap a long loop in `counted`, and display it with `shown_by`."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

# The stage in words, the work done, and the total (0 if it is unknown).
Watcher = Callable[[str, int, int], None]

_Item = TypeVar("_Item")
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Stopped(BaseException):
    """Raised by `report` in a job that was canceled. Like Ctrl+C, it is not an error to catch."""


@contextmanager
def shown_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(stage: str, done: int = 0, total: int = 0) -> None:
    if watcher := _watcher.get():
        watcher(stage, done, total)


def counted(
    items: Iterable[_Item], stage: str, total: int = 0, every: int = 250
) -> Iterator[_Item]:
    """Yields the items. `stage` is a few words, such as "Checking rows"."""
    if isinstance(items, Collection):
        total = len(items)
    for done, item in enumerate(items):
        if done % every == 0:
            report(stage, done, total and max(done, total))
        yield item
