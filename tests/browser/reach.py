"""Whether a page can be used at 200% zoom, on a phone, and with a keyboard alone."""

from pathlib import Path

PHONE = {"width": 390, "height": 844}
# A 1280 by 900 window and an upright tablet, each at 200%.
ZOOMED_WINDOW = {"width": 640, "height": 450}
ZOOMED_TABLET = {"width": 410, "height": 590}

_CHECKS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def reach_faults(page):
    """Of the page, or of its open dialog. Tab is tried where the fixed bars leave least room."""
    checks = page.evaluate_handle(_CHECKS)
    faults = []
    for size in (PHONE, ZOOMED_WINDOW, ZOOMED_TABLET):
        page.set_viewport_size(size)
        faults += [f"{fault} at {size['width']}" for fault in checks.evaluate("c => c.overflow()")]
    # As one chord, the presses cost one round trip.
    page.keyboard.press("+".join(["Tab"] * checks.evaluate("c => c.begin()")))
    return faults + checks.evaluate("c => c.end()")
