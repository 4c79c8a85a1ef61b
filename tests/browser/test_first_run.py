from playwright.sync_api import expect

from tests import build
from tests.browser.checks import check_page
from therapy.accounts import setup_code
from therapy.accounts.models import Clinic, User


def test_setting_up_from_a_tablet_takes_the_code_from_the_terminal(tablet):
    tablet.goto("/")
    assert tablet.evaluate("isSecureContext") is False
    check_page(tablet, "first-run")

    def submit(code):
        tablet.get_by_label("Password", exact=True).fill(build.PASSWORD)
        tablet.get_by_label("Password again").fill(build.PASSWORD)
        tablet.get_by_label("Set-up code").fill(code)
        tablet.get_by_role("button", name="Set up Deftdeck").tap()

    tablet.get_by_label("User name").fill("first")
    tablet.get_by_label("Clinic or school").fill("Test School")
    submit("AAAA-AAAA")
    expect(tablet.get_by_text("not the code that the computer shows")).to_be_visible()
    expect(tablet.get_by_label("Clinic or school")).to_have_value("Test School")
    assert not User.objects.exists()

    submit(setup_code.current().lower())
    expect(tablet.get_by_role("link", name="Caseload")).to_be_visible()
    assert User.objects.get().is_admin
    assert Clinic.load().time_zone == "America/New_York"
