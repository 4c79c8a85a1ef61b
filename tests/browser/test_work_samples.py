"""The camera button, on plain http."""

import json
from base64 import b64decode
from io import BytesIO

from PIL import ExifTags, Image
from playwright.sync_api import expect

from tests import build
from tests.browser.checks import check_page, wait_until
from tests.browser.logging_taps import card, end_session, log, open_session, pick, sign
from tests.browser.offline.device import GOAL, expect_state, tap
from therapy.sessions.models import SamplePicture, Tap


def photograph(page, button, content):
    with page.expect_file_chooser() as chooser:
        button.tap()
    chooser.value.set_files({"name": "a.jpg", "mimeType": "image/jpeg", "buffer": content})


def sideways_photo():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "Secret place"
    return build.picture(size=(2400, 1800), exif=exif)


def test_a_photo_from_the_card_to_the_goals_page(her_tablet, goal, visit):
    page, on_their_way = open_session(her_tablet, visit), []

    def hold_photos(route):
        is_photo = '"image"' in route.request.post_data
        return on_their_way.append(route) if is_photo else route.continue_()

    page.route("**/sync/", hold_photos)
    photograph(page, card(page, GOAL).get_by_role("button", name="Take a photo"), b"A letter")
    sheet = page.get_by_role("dialog")
    expect(sheet).to_contain_text("not a picture")
    photograph(page, sheet.get_by_role("button", name="Take a photo"), build.picture("red"))
    wait_until(page, lambda: on_their_way)
    photograph(page, sheet.get_by_role("button", name="Take another photo"), sideways_photo())
    expect(sheet.get_by_role("img")).to_have_count(2)
    check_page(page, "photos-sheet")

    # The red one is wrong, and is already on its way. Neither it nor a tap waits for the other.
    sheet.get_by_role("button", name="Delete", exact=True).last.tap()
    pick(page, "Delete it for good")
    pick(page, "Close")
    log(page, GOAL, "Success")
    wait_until(page, Tap.objects.exists)
    expect(card(page, GOAL).get_by_role("button", name="Photos: 1")).to_be_visible()
    check_page(page, "photos-card")
    on_their_way.pop().continue_()
    wait_until(page, lambda: on_their_way)
    end_session(page)
    page.get_by_role("button", name="Sign as").tap()
    expect(page.get_by_role("alert").filter(has_text="still on its way")).to_be_visible()

    (entry,) = json.loads(on_their_way[0].request.post_data)["entries"]
    assert b"Secret" not in (sent := b64decode(entry["image"]))
    assert Image.open(BytesIO(sent)).size == (1200, 1600)
    on_their_way.pop().continue_()
    expect_state(page, "Saved")
    assert str(SamplePicture.objects.get().pk) == entry["id"]
    sign(page)
    check_page(page, "photos-wrap-up")
    tap(page, f"Work sample {GOAL}")
    expect(sheet.get_by_role("img")).to_have_js_property("naturalWidth", 1200)
    expect(sheet.get_by_role("button", name="Delete")).to_have_count(0)
