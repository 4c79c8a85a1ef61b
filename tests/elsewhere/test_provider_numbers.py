from django.urls import reverse

from tests.audit.records import findings
from tests.elsewhere.test_service_sheet import file_for, rows_for, signed
from tests.reports.week import making as week
from tests.saving.pages import own_form
from therapy.accounts.services import edit


def test_a_visit_keeps_the_numbers_under_which_it_was_signed(owner, admin, child, signed_in):
    signed(owner, child, 3)  # before she had entered any
    edit(member=owner, license_number="OT-1", npi="1234567893")
    signed(owner, child, 4)
    browser = signed_in(owner)
    profile = {"save": "profile", "license_number": "OT-2", "npi": "1234567893"}
    browser.post(reverse("account"), profile)
    signed(owner, child, 5)
    assert [row["License"] for row in rows_for(browser)] == ["OT-1", "OT-1", "OT-2"]
    log = week.text_of(file_for(browser, "service-log"))
    assert "License OT-1 · NPI 1234567893 · Mar 3" in log
    assert "License OT-2 · NPI 1234567893 · Mar 5" in log
    assert findings() == []

    office = signed_in(admin)
    own_form(office, reverse("user", args=[owner.pk])).send(office, mistaken_license_number_1="on")
    assert [row["License"] for row in rows_for(browser)] == ["OT-2"] * 3


def test_a_second_tap_on_save_forgets_no_second_number(owner, admin, signed_in):
    for number in ("OT-1", "OT-typo", "OT-2"):
        edit(member=owner, license_number=number)
    office = signed_in(admin)
    form = own_form(office, reverse("user", args=[owner.pk]))
    for _tap in range(2):
        assert form.send(office, mistaken_license_number_2="on").status_code == 302
    owner.refresh_from_db()
    assert [number for number, _until in owner.earlier_numbers["license_number"]] == ["OT-1"]
