"""An admin manages users, and a user secures her own sign-in."""

from playwright.sync_api import expect

from tests import build
from tests.accounts.test_two_factor import shown
from tests.browser.checks import check_page

HER_OWN = "a password of her own"


def tap(page, name, role="button"):
    page.get_by_role(role, name=name).first.tap()


def heading(page, name):
    expect(page.get_by_role("heading", level=1)).to_contain_text(name)


def sign_in_again(page, username, password):
    page.context.clear_cookies()
    page.goto("/accounts/login/")
    page.fill("[name=username]", username)
    page.fill("[name=password]", password)
    tap(page, "Sign in")


def test_a_caseload_goes_to_a_new_colleague(sign_in, admin, owner, child, goal, visit):
    waiting = build.child([], "Amara", "Okafor", school="South")
    page = sign_in(admin)
    page.goto("/clinic/users/add/")
    typed = {"username": "new", "full_name": "New Hire", "new_password": "x9 first"}
    for name, text in typed.items():
        page.fill(f"[name={name}]", text)
    page.locator("main [type=submit]").tap()
    page.get_by_label("Amara Okafor").check()
    check_page(page, "user-caseload")
    tap(page, "Save")
    tap(page, "Reset password")
    heading(page, "A new password for New Hire")
    check_page(page, "user-new-password")
    handed_out = page.locator(".secret").last.inner_text()

    page.goto(f"/clinic/users/{owner.pk}/")
    tap(page, "Disable")
    expect(page.get_by_text("Hand the caseload over")).to_be_visible()
    check_page(page, "user-disabled")
    tap(page, "Hand over", "link")
    page.get_by_label("Hand over to").select_option(label="New Hire (new)")
    check_page(page, "user-handover")
    tap(page, "Hand over")
    expect(page.get_by_text("1 child handed over to New Hire.")).to_be_visible()

    sign_in_again(page, "new", handed_out)
    page.fill("[name=new_password]", HER_OWN)
    page.fill("[name=again]", HER_OWN)
    check_page(page, "choose-password")
    page.keyboard.press("Enter")
    heading(page, "Today")
    page.goto("/clients/")
    for each in (child, waiting):
        expect(page.get_by_role("link", name=each.given_name).first).to_be_visible()


def test_she_sets_up_an_authenticator_and_signs_in_with_a_recovery_code(sign_in, owner):
    page = sign_in(owner)
    page.goto("/accounts/me/")
    page.locator("a[href*=authenticator]").tap()
    key = page.locator(".secret").inner_text().replace(" ", "")
    check_page(page, "authenticator-set-up")
    page.fill("[name=code]", shown(key))
    page.fill("[name=old_password]", build.PASSWORD)
    tap(page, "Turn it on")
    expect(page.locator(".secret")).to_have_count(10)
    check_page(page, "recovery-codes")
    code = page.locator(".secret").first.inner_text()

    sign_in_again(page, "owner", build.PASSWORD)
    page.fill("[name=code]", "AAAA-AAAA-AAAA-AAAA")
    tap(page, "Sign in")
    expect(page.get_by_role("alert")).to_be_visible()
    check_page(page, "sign-in-code")
    page.fill("[name=code]", code)
    tap(page, "Sign in")
    expect(page.get_by_text("Codes left: 9")).to_be_visible()
    page.goto("/accounts/me/authenticator/")
    check_page(page, "authenticator")


def test_reloading_a_reset_shows_the_same_password(sign_in, admin, owner):
    page = sign_in(admin)
    page.goto(f"/clinic/users/{owner.pk}/")
    page.get_by_role("button", name="Reset password").tap()
    given = page.locator(".secret").last.inner_text()
    page.reload()
    expect(page.locator(".secret").last).to_have_text(given)
