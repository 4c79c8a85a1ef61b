"""An admin reads the trail, erases a child, and checks the records."""

from pathlib import Path

from playwright.sync_api import expect

from tests import build
from tests.audit.records import end, group_session, rows, signed
from tests.browser.checks import check_page
from tests.browser.test_users import heading, tap
from therapy.audit.models import AuditEvent
from therapy.clients.services import set_archived


def test_from_the_trail_to_an_erasure_and_a_check(
    sign_in, signed_in, admin, owner, outsider, child
):
    leaver = build.child([owner], "Amara", "Okafor", external_id="7781")
    _its, hers = group_session(owner, [leaver, child])
    end(hers)
    signed(hers, "Shared with Amara.")
    for user in (owner, outsider):
        signed_in(user).get("/clients/")
        signed_in(user).get(leaver.get_absolute_url())
    set_archived(user=owner, client=leaver, archived=True)
    page = sign_in(admin)
    page.goto("/clinic/")
    tap(page, "Audit trail", "link")
    heading(page, "Audit trail")
    check_page(page, "audit-trail")
    page.locator("[name=kind]").select_option("refused")
    tap(page, "Show")
    expect(page.locator("tbody tr")).to_have_count(1)
    tap(page, "Export as CSV")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download", exact=True).tap()
    assert len(Path(download.value.path()).read_text().splitlines()) == 2

    tap(page, "Back", "link")
    tap(page, "Choose one child", "link")
    page.fill("[name=words]", "okaf")
    tap(page, "Find")
    expect(page.get_by_role("link", name="Amara Okafor")).to_be_visible()
    check_page(page, "audit-find")
    tap(page, "Amara Okafor", "link")
    expect(page.get_by_role("row", name="outsider")).to_contain_text("Not on the care team")
    check_page(page, "audit-viewers")
    tap(page, "Erase this child", "link")
    page.fill("[name=typed_name]", "Amara Okafor")
    check_page(page, "audit-erase")
    tap(page, "Erase")
    heading(page, "Who saw an erased child")

    page.goto("/clinic/audit/check/")
    check_page(page, "audit-check")
    tap(page, "Check now")
    heading(page, "No damage found")
    check_page(page, "audit-sound")
    rows(AuditEvent, pk=2).update(action="client.view")
    page.goto("/clinic/audit/check/")
    tap(page, "Check now")
    heading(page, "Damage found in 1 place")
    check_page(page, "audit-damage")
