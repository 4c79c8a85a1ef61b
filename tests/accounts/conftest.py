from datetime import timedelta

import pytest
from django.test import Client as Browser
from django.utils import timezone

from tests import build


@pytest.fixture
def later(monkeypatch):
    """Moves the server's clock on: later(minutes=16)."""
    now = timezone.now().replace(microsecond=0)
    monkeypatch.setattr(timezone, "now", lambda: now)

    def move(**length):
        nonlocal now
        now += timedelta(**length)

    return move


@pytest.fixture
def sign_in(db):
    """Through the real form. The answer's `client` is the browser that asked."""

    def post(username, password=build.PASSWORD, browser=None):
        form = {"username": username, "password": password}
        return (browser or Browser()).post("/accounts/login/", form)

    return post
