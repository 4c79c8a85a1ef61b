import random
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse
from PIL import Image
from pypdf import PdfReader

from tests.reports.reading import report
from therapy.accounts.logos import logo_from
from therapy.accounts.models import Clinic, Logo


def picture(size=(300, 100), kind="PNG", mode="RGB", color="navy"):
    file = BytesIO()
    Image.new(mode, size, color).save(file, kind)
    return file.getvalue()


def upload(browser, content):
    data = {"logo_action": "upload", "logo": SimpleUploadedFile("logo.png", content)}
    return browser.post(reverse("clinic-settings"), data)


def test_an_admin_uploads_a_logo_which_then_prints(admin, owner, child, signed_in):
    assert upload(signed_in(owner), picture()).status_code in (403, 404)
    browser = signed_in(admin)
    assert upload(browser, picture((3000, 500), "JPEG") + b"trailing bytes").status_code == 302
    assert b"trailing" not in bytes(Logo.objects.get().png)
    assert Clinic.load().name == "Test Clinic"
    (image,) = PdfReader(BytesIO(report(child).content)).pages[0].images
    assert image.image.size == (600, 100)
    browser.post(reverse("clinic-settings"), {"logo_action": "remove"})
    assert not PdfReader(BytesIO(report(child).content)).pages[0].images


def test_no_tap_waits_while_a_logo_is_decoded(admin, signed_in, monkeypatch):
    outside, depths = len(connection.savepoint_ids), []

    def watched(file):
        depths.append(len(connection.savepoint_ids))
        return logo_from(file)

    monkeypatch.setattr("therapy.accounts.forms.logo_from", watched)
    upload(signed_in(admin), picture())
    assert depths == [outside]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: b"", "empty"),
        (lambda: b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not a PNG, JPEG"),
        (lambda: picture()[:90], "damaged or incomplete"),
        (lambda: picture() + bytes(5_000_000), "over 5 MB"),
        (lambda: picture((5000, 4000), mode="1", color=1), "over 16 megapixels"),
        (lambda: picture((1, 20_001), mode="1", color=1), "20,000 pixels wide or high"),
        (lambda: picture((20_001, 1), mode="1", color=1), "20,000 pixels wide or high"),
    ],
)
def test_a_bad_file_is_refused_and_the_old_logo_stays(admin, signed_in, make, reason):
    browser = signed_in(admin)
    upload(browser, picture((40, 20)))
    assert reason in upload(browser, make()).text
    assert Logo.objects.get().width == 40


@pytest.mark.parametrize(
    ("mode", "color", "gray"), [("RGBA", (0, 0, 0, 0), 255), ("I;16", 257 * 100, 100)]
)
def test_clear_becomes_white_and_deep_gray_stays_gray(mode, color, gray):
    stored = logo_from(BytesIO(picture(mode=mode, color=color))).png
    assert Image.open(BytesIO(stored)).convert("L").getpixel((0, 0)) == gray


def test_even_noise_is_stored_small():
    file = BytesIO()
    Image.frombytes("RGB", (600, 200), random.Random(1).randbytes(360_000)).save(file, "PNG")
    assert len(logo_from(BytesIO(file.getvalue())).png) <= 40_000
