"""Remakes the manual's pictures from the demo. Needs Chromium and pdftoppm.

uv run python -m tests.browser.pictures
"""

import socket
import subprocess
import tempfile
import time
from datetime import UTC, datetime, timedelta
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps
from playwright.sync_api import Error, sync_playwright

from tests.browser import playing
from tests.browser.checks import LANDSCAPE, PORTRAIT, find_chromium
from tests.commands import COMMAND, deftdeck, environment

FOLDER = Path(__file__).resolve().parents[2] / "docs" / "pictures"
GOAL = (
    "{name} will fasten five shirt buttons with no more than 2 verbal cues "
    "in 4 of 5 trials across 3 consecutive sessions. Baseline: 1 of 5 trials."
)


def save_side_by_side(pictures, name, height):
    framed = [
        ImageOps.expand(ImageOps.contain(each.convert("RGB"), (10 * height, height)), 1, "#c9c2b4")
        for each in pictures
    ]
    sheet = Image.new("RGB", (sum(each.width + 16 for each in framed) - 16, height + 2), "white")
    left = 0
    for each in framed:
        sheet.paste(each, (left, 0))
        left += each.width + 16
    sheet.save(FOLDER / name, quality=88)


def shot(page):
    page.wait_for_load_state("networkidle")
    return Image.open(BytesIO(page.screenshot()))


def sign_in(page):
    for _try in range(60):
        try:
            page.goto("/")
            break
        except Error:
            time.sleep(0.5)
    page.fill("[name=username]", "demo")
    page.fill("[name=password]", "deftdeck-demo")
    page.get_by_role("button", name="Sign in").tap()
    page.wait_for_selector(".running")


def planning(page):
    yield shot(page)
    page.get_by_role("link", name="Caseload").tap()
    page.locator(".rows a.main").first.tap()
    page.wait_for_selector(".goal-cards")
    yield shot(page)


def pasting(page):
    page.get_by_role("link", name="Write a goal").first.tap()
    page.set_viewport_size(LANDSCAPE)
    name = page.locator("h1").inner_text().split()[-1]
    page.fill("[name=paste]", GOAL.format(name=name))
    page.get_by_role("button", name="Add this goal").wait_for()
    yield shot(page)
    page.set_viewport_size(PORTRAIT)


def placing(page):
    """Every child in the demo has a slot, so one is taken out first."""
    page.set_viewport_size(LANDSCAPE)
    page.goto("/schedule/plan/")
    page.select_option("#need", label="✓ Łukasz Wójcik · Group")
    page.get_by_role("button", name="Take out").first.tap()
    page.get_by_label("1 slot to place").wait_for()
    page.evaluate("scrollTo(0, 0)")
    yield shot(page)
    page.set_viewport_size(PORTRAIT)


def wrapping_up(page):
    page.goto("/")
    page.locator(".desk a.main").first.tap()
    page.get_by_role("button", name="Sign as").first.wait_for()
    yield shot(page)
    page.get_by_role("button", name="Sign as").first.scroll_into_view_if_needed()
    yield shot(page)


def logging_and_playing(page):
    page.goto("/")
    page.get_by_role("link", name="Open session").tap()
    page.wait_for_selector(".log-card")
    yield shot(page)
    page.set_viewport_size(LANDSCAPE)
    page.locator("[data-part=activity]").tap()
    page.locator(".activity-list li", has_text="Build").get_by_role("link").first.tap()
    playing.start_playing(page, smores=4, source="tray")
    for _card in range(9):
        playing.build_card(page)
    page.wait_for_timeout(1500)
    yield shot(page)


def report_pages(scratch):
    today = datetime.now(UTC).date()
    period = ("--from", today - timedelta(days=80), "--to", today)
    pdf = scratch / "report.pdf"
    chosen = ("--client", "DEMO-001", "--edition", "family", "--out", pdf)
    deftdeck("report", *chosen, *period, data_dir=scratch / "data").check_returncode()
    subprocess.run(["pdftoppm", "-png", "-r", "130", pdf, scratch / "page"], check=True)
    return [Image.open(path) for path in sorted(scratch.glob("page*.png"))]


def main(scratch):
    deftdeck("demo", data_dir=scratch / "data").check_returncode()
    save_side_by_side(report_pages(scratch), "report.png", 1000)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    serve = [*COMMAND, "serve", "--demo", "--port", port, "--data-dir", scratch / "data"]
    with subprocess.Popen(serve, env=environment()) as server, sync_playwright() as playwright:
        try:
            quiet = ["--disable-background-networking", "--no-proxy-server"]
            browser = playwright.chromium.launch(executable_path=find_chromium(), args=quiet)
            address = f"http://127.0.0.1:{port}"
            page = browser.new_page(viewport=PORTRAIT, has_touch=True, base_url=address)
            sign_in(page)
            save_side_by_side(list(planning(page)), "today.jpg", 800)
            save_side_by_side(list(pasting(page)), "goal.png", 820)
            save_side_by_side(list(wrapping_up(page)), "note.jpg", 800)
            save_side_by_side(list(placing(page)), "planner.png", 820)
            save_side_by_side(list(logging_and_playing(page)), "tablet.jpg", 700)
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
