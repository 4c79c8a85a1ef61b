"""Shows the progress of a command's long work."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from therapy.jobs.progress import shown_by

_SLOW_SECONDS = 0.5


@contextmanager
def terminal_progress() -> Iterator[None]:
    """Draws the loops that `jobs.progress.counted` wraps, on a terminal, once work is slow."""
    if not sys.stderr.isatty():
        yield
        return

    from tqdm import tqdm

    bar: tqdm[NoReturn] | None = None
    slow_from = time.monotonic() + _SLOW_SECONDS

    def draw(stage: str, done: int, total: int) -> None:
        nonlocal bar
        if time.monotonic() < slow_from:
            return
        if bar is None or bar.desc != stage or done < bar.n:
            if bar is not None:
                bar.close()
            layout = "{l_bar}{bar}| {n:,} of {total:,}" if total else "{desc}…"
            bar = tqdm(desc=stage, total=total, bar_format=layout, leave=False)
        bar.total = total
        bar.update(done - bar.n)

    try:
        with shown_by(draw):
            yield
    finally:
        if bar is not None:
            bar.close()
