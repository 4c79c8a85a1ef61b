"""These tests run on the loopback address, which is a secure context, behind wifi that can fail."""

from urllib.parse import urlsplit

import pytest

from tests.browser.checks import PORTRAIT
from tests.browser.offline.wifi import Wifi
from tests.schedule import plans


@pytest.fixture
def wifi(live_server):
    between = Wifi(urlsplit(live_server.url).port)
    yield between
    between.close()


@pytest.fixture
def browser_context_args(browser_type_launch_args, wifi):
    return {
        "viewport": PORTRAIT,
        "has_touch": True,
        "timezone_id": "America/New_York",
        "base_url": wifi.url,
    }


@pytest.fixture
def planned(transactional_db, clinic, owner, child, goal):
    """The child is on today's schedule."""
    return plans.slot(owner, [child], clinic.today())
