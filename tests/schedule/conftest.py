import pytest

from tests.schedule import plans


@pytest.fixture(autouse=True)
def _on_a_wednesday(monkeypatch):
    plans.set_clock(monkeypatch)
