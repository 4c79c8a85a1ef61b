"""Remakes the README's pictures from the demo. Needs Chromium and pdftoppm.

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


def screens(page):
    for _try in range(60):
        try:
            page.goto("/")
            break
        except Error:
            time.sleep(0.5)
    page.fill("[name=username]", "demo")
    page.fill("[name=password]", "deftdeck-demo")
    page.get_by_role("button", name="Sign in").tap()
    page.get_by_role("link", name="Open session").tap()
    page.wait_for_selector(".log-card")
    yield Image.open(BytesIO(page.screenshot()))
    page.set_viewport_size(LANDSCAPE)
    page.locator("[data-part=activity]").tap()
    page.locator(".activity-list li", has_text="Build").get_by_role("link").first.tap()
    playing.start_playing(page, smores=4, source="tray")
    for _card in range(9):
        playing.build_card(page)
    page.wait_for_timeout(1500)
    yield Image.open(BytesIO(page.screenshot()))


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
            save_side_by_side(list(screens(page)), "tablet.jpg", 700)
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
