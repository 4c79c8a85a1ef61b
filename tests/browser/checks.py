"""What every page must pass."""

import os
import shutil
import time
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests import databases

PORTRAIT = {"width": 820, "height": 1180}
LANDSCAPE = {"width": 1180, "height": 820}
PAGE_BUDGET, GAME_BUDGET = 100_000, 150_000

AXE = Axe().axe_script

_VIOLATIONS = """axe.run({ resultTypes: ["violations"] }).then(({ violations }) =>
  violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `axe ${id}: ${node.html.slice(0, 120)} ${node.failureSummary}`)))"""
_SMALL_CONTROLS = """() => [...document.querySelectorAll(
    'a[href], button, input:not([type=hidden]), select, textarea, summary, [role=button]')]
  .map((element) => [element, element.getBoundingClientRect()])
  .filter(([element, box]) => element.checkVisibility() && Math.min(box.width, box.height) < 43.5)
  .map(([element, box]) => `${box.width}x${box.height} ${element.outerHTML.slice(0, 120)}`)"""


def find_chromium():
    # The headless shell is the same engine without a window's machinery, at half the CPU.
    names = (
        "chromium-headless-shell",
        "chromium",
        "chromium-browser",
        "google-chrome",
        "google-chrome-stable",
    )
    return os.environ.get("DEFTDECK_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def wait_until(page, is_true):
    """For what the page does not show, such as the database. The page goes on meanwhile."""
    deadline = time.monotonic() + 45
    while not is_true():
        assert time.monotonic() < deadline, "it never came true"
        page.wait_for_timeout(50)


def arrived(page):
    """Neither a tap nor a reload waits for the page that the tap leads to. An `expect` does."""
    expect(page.locator("body")).to_be_attached()
    page.wait_for_load_state()


def small_controls(page):
    return page.evaluate(_SMALL_CONTROLS)


def axe_faults(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE)
    return page.evaluate(_VIOLATIONS)


def check_page(page, name):
    """Axe, 44 px controls and no sideways scroll, both ways up.

    With DEFTDECK_SCREENSHOTS set to a folder, it also saves what it saw there.
    """
    if databases.POSTGRESQL:  # a page looks the same on either
        return
    arrived(page)
    before = page.viewport_size
    for way, size in (("landscape", LANDSCAPE), ("portrait", PORTRAIT)):
        page.set_viewport_size(size)
        if folder := os.environ.get("DEFTDECK_SCREENSHOTS"):
            page.evaluate("scrollTo(0, 0)")
            page.screenshot(path=Path(folder) / f"{name}-{way}.png", full_page=True)
        assert small_controls(page) == [], name
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], name
    assert axe_faults(page) == [], name
    page.set_viewport_size(before)


def cold_bytes(page, url=None, status=200):
    """Loads `url` or reloads, with no cache, and adds up what crossed the wire, with headers."""
    arrived(page)
    sizes = []
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.setCacheDisabled", {"cacheDisabled": True})
    devtools.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    loaded = {"wait_until": "networkidle"}
    answer = page.goto(url, **loaded) if url else page.reload(**loaded)
    assert answer.status == status
    devtools.detach()
    assert sizes
    return sum(sizes)
