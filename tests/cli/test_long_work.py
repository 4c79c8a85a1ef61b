import io
import sys

import pytest

from therapy.cli import progress_bar
from therapy.jobs.progress import counted


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_is_drawn_on_a_terminal_and_nowhere_else(is_terminal, monkeypatch):
    errors = io.StringIO()
    errors.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", errors)
    monkeypatch.setattr(progress_bar, "_SLOW_SECONDS", 0)
    with progress_bar.terminal_progress():
        done = [sum(1 for _row in counted(range(600), stage)) for stage in ("Reading", "Saving")]
    assert done == [600, 600]
    assert ("Saving" in errors.getvalue(), bool(errors.getvalue())) == (is_terminal, is_terminal)
