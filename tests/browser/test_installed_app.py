"""What a tablet adds: a wake lock, a home bar, a keyboard and no back button.

Chromium here has none of them, so each test stands in for the system's side.
"""

from playwright.sync_api import expect

from tests.browser import playing
from tests.browser.checks import LANDSCAPE, check_page
from tests.browser.logging_taps import end_session, open_session
from tests.play.tables import set_up_url

WAKE_LOCK = """
window.locks = new Set();
navigator.wakeLock = { async request() {
  const lock = new EventTarget();
  lock.release = () => locks.delete(lock) && lock.dispatchEvent(new Event("release"));
  locks.add(lock);
  return lock;
} };
window.setHidden = (value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  if (value) locks.forEach((lock) => lock.release());
  document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
};"""
# As on an iPad: the view shrinks, and the page does not.
KEYBOARD = """(height) => {
  const value = innerHeight - height;
  Object.defineProperty(visualViewport, "height", { value, configurable: true });
  visualViewport.dispatchEvent(new Event("resize"));
}"""
INSTALLED = """
navigator.standalone = true;
navigator.canShare = () => true;
navigator.share = async ({ files: [file] }) => {
  window.shared = [file.name, file.type, await file.slice(0, 5).text()];
};"""


def bottom(locator):
    box = locator.bounding_box()
    return box["y"] + box["height"]


def wait_for_locks(page, count):
    page.wait_for_function("(count) => locks.size === count", arg=count)


def test_the_screen_stays_on_and_bars_stay_clear_in_a_session_and_a_game(
    tablet, sign_in, owner, goal, visit
):
    tablet.add_init_script(WAKE_LOCK)
    page = sign_in(owner)
    page.set_viewport_size(LANDSCAPE)
    insets = {"insets": {"bottom": 30, "left": 40}}
    page.context.new_cdp_session(page).send("Emulation.setSafeAreaInsetsOverride", insets)
    assert page.evaluate("locks.size") == 0

    open_session(page, visit)
    bar = page.locator(".screen-bottom")
    assert (bar.bounding_box()["x"], round(bottom(bar))) == (40, 820 - 30)
    wait_for_locks(page, 1)
    page.evaluate("setHidden(true)")
    wait_for_locks(page, 0)
    page.evaluate("setHidden(false)")
    wait_for_locks(page, 1)

    page.goto(set_up_url(visit, "sort"))
    playing.start_playing(page)
    wait_for_locks(page, 1)
    assert round(bottom(page.locator("#board"))) == 820 - 30
    playing.leave_child_mode(page, "2468")

    open_session(page, visit)
    end_session(page)
    wait_for_locks(page, 0)
    field = page.locator("textarea:visible").last
    field.focus()
    field.evaluate("(field) => field.scrollIntoView({block: 'end'})")
    page.evaluate(KEYBOARD, 400)
    assert round(bottom(bar)) == 820 - 400
    assert 0 < bottom(field) <= bar.bounding_box()["y"]
    page.evaluate(KEYBOARD, 0)
    assert round(bottom(bar)) == 820 - 30


def test_an_installed_app_never_leaves_its_page_for_a_file(tablet, sign_in, owner, child, goal):
    tablet.add_init_script(INSTALLED)
    page = sign_in(owner)
    sheet = page.get_by_role("dialog")

    def go_to(url):
        page.goto(url, wait_until="networkidle")
        return page.url

    def go_back(to):
        sheet.get_by_role("button", name="Go back").tap()
        expect(sheet).to_have_count(0)
        assert page.url == to

    here = go_to(child.get_absolute_url())
    page.get_by_role("link", name="Data sheet").tap()
    with page.expect_download() as download:
        sheet.get_by_role("link", name="Save a copy").tap()
    assert download.value.path().read_bytes().startswith(b"%PDF-")
    check_page(page, "file-sheet")
    go_back(here)

    page.route("**/*.pdf", lambda route: route.abort())
    page.get_by_role("link", name="Data sheet").tap()
    expect(sheet).to_contain_text("The file did not arrive")
    go_back(here)

    here = go_to(f"{child.get_absolute_url()}report/")
    page.fill("[name=start]", "2025-02-03")
    page.fill("[name=end]", "2025-03-04")
    page.get_by_role("button", name="Open the PDF").tap()
    sheet.get_by_role("button", name="Print or share").tap()
    shared = page.wait_for_function("() => window.shared").json_value()
    assert shared == ["progress-report-2025-02-03-to-2025-03-04.pdf", "application/pdf", "%PDF-"]
    go_back(here)

    page.fill("[name=end]", "2025-01-01")
    page.get_by_role("button", name="Open the PDF").tap()
    expect(page.locator(".errorlist")).to_be_visible()
    expect(page.locator("[name=end]")).to_have_value("2025-01-01")
