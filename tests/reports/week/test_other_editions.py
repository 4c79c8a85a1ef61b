import pytest
from django.urls import reverse

from tests.reports.week import making as week
from therapy.reports.models import Report
from therapy.reports.week.services import withdraw


@pytest.fixture
def both(owner):
    child = week.seen_child(owner, "Ana")
    return child, [week.finalized(owner, child, edition=each) for each in ("family", "clinical")]


def marked():
    return [each.edition for each in week.outdated()]


def test_a_correction_marks_the_other_edition_until_that_is_corrected(owner, both):
    child, _versions = both
    assert marked() == []
    week.finalized(owner, child, edition="family", reason="Wrong judgment")
    assert marked() == ["clinical"]
    week.finalized(owner, child, edition="clinical", reason="The same")
    assert marked() == []


def test_a_withdrawal_marks_it_until_she_says_that_it_stands(owner, both, signed_in):
    _child, (family, clinical) = both
    withdraw(user=owner, report=Report.objects.get(pk=family.report_id), reason="Not agreed")
    browser = signed_in(owner)
    assert "Another edition changed" in browser.get("/").text
    page = browser.get(clinical.get_absolute_url())
    assert "corrected or withdrawn" in page.text and page.context["changed"] == []
    browser.post(reverse("report-confirm", args=[clinical.pk]), {"seen": page.context["seen"]})
    assert marked() == []
