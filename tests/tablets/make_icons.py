"""Remakes the home-screen icons from the logo: python -m tests.tablets.make_icons"""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser.checks import find_chromium

STATIC = Path(__file__).resolve().parents[2] / "therapy" / "static"
LOGO_GREEN = "#0f6b62"
# Name: pixels, background, and the logo's share. A system that cuts its own corners gets none.
ICONS = {
    "192": (192, "none", 100),
    "512": (512, "none", 100),
    "maskable": (512, LOGO_GREEN, 76),
    "apple": (180, LOGO_GREEN, 100),
}


def main():
    logo = (STATIC / "art" / "logo.svg").read_text()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        for name, (size, background, share) in ICONS.items():
            page = browser.new_page(viewport={"width": size, "height": size})
            page.set_content(
                f"<style>html {{ background: {background} }} svg {{ position: fixed; inset: 0;"
                f" margin: auto; width: {share}%; height: {share}% }}</style>{logo}"
            )
            picture = Image.open(io.BytesIO(page.screenshot(omit_background=True)))
            picture.quantize(128).save(STATIC / "tablets" / "icons" / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
