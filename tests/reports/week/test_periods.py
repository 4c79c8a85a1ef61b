from datetime import UTC, date, datetime, time
from io import BytesIO
from zipfile import ZipFile

import pytest
from reportlab.pdfgen.canvas import Canvas

from tests import build
from tests.jobs.fetching import made
from tests.reports.reading import pages_of
from tests.reports.week import making
from tests.reports.week.making import DUE, END, START, fields_of, seen_child, text_of
from therapy.accounts.models import Role, User
from therapy.audit.models import AuditEvent
from therapy.clients.models import Client
from therapy.reports.models import Report, ReportPeriod, ReportVersion
from therapy.reports.week.printing import combine, zip_up
from therapy.reports.week.queries import roster

FORM = {"name": "Spring", "starts_on": START, "ends_on": END, "due_on": DUE}


@pytest.fixture
def hers(signed_in, owner):
    return signed_in(owner)


@pytest.fixture
def period(owner):
    return making.period(owner)


@pytest.fixture
def three(owner):
    return [seen_child(owner, name) for name in ("Ana", "Ben", "Cy")]


def test_an_empty_page_says_what_to_do(hers):
    assert "Name a quarter or a term" in hers.get("/reports/").text
    assert "Check the dates" in hers.post("/reports/periods/add/", FORM, follow=True).text


@pytest.mark.parametrize("field", ["ends_on", "due_on"])
def test_a_date_before_the_start_is_refused_beside_its_field(hers, field):
    form = hers.post("/reports/periods/add/", FORM | {field: "2025-02-28"}).context["form"]
    assert list(form.errors) == [field]
    assert form["name"].value() == "Spring"
    assert not ReportPeriod.objects.exists()


def test_the_same_dates_are_named_once(hers, period):
    assert "“Quarter 3” already has these dates" in hers.post("/reports/periods/add/", FORM).text


def test_drafts_follow_new_dates_until_one_is_finalized(hers, owner, period, three):
    making.judged(owner, three[0], comment="Kept")
    edit, sooner = f"{period.get_absolute_url()}edit/", date(2025, 3, 28)
    hers.post(edit, FORM | {"ends_on": sooner})
    assert Report.objects.get().ends_on == sooner
    making.finalized(owner, three[1], end=sooner)
    assert "have been finalized with these dates" in hers.post(edit, FORM).text
    hers.post(f"{period.get_absolute_url()}remove/")
    assert (ReportPeriod.objects.count(), Report.objects.count()) == (0, 2)
    assert "Ana" in hers.get("/reports/").text


def test_who_is_in_a_period(owner, outsider, period):
    build.past_visit(owner, build.child([owner], "Last day", school="Elm"), END)
    build.goal(owner, build.child([owner], "Only a goal"))
    build.goal(owner, build.child([owner], "Came later"), starts_on=date(2025, 4, 1))
    seen_child(owner, "By tens", reports_every_ten_days=True)
    for name, day in (("Left before its end", END.replace(day=30)), ("Left after it", DUE)):
        at = datetime.combine(day, time(12), UTC)
        Client.objects.filter(pk=seen_child(owner, name).pk).update(archived_at=at)
    seen_child(outsider, "Not hers")
    assert [str(each.client) for each in roster(period)] == [
        "Last day",
        "Left after it",
        "Only a goal",
    ]
    assert [str(each.client) for each in roster(making.period(owner, school="Elm"))] == ["Last day"]


def test_the_queue_passes_over_finalized_reports(hers, owner, period, three):
    making.finalized(owner, three[1])
    first, _second, third = (entry.url for entry in roster(period))
    page = hers.get(first)
    assert "1 of 3" in page.text
    assert hers.post(first, fields_of(page) | {"action": "skip", "comment": "Later"}).url == third
    assert three[0].reports.get().wording["comment"] == "Later"
    page = hers.get(third)
    assert "3 of 3" in page.text
    judgement = {f"judgement_{three[2].goals.get().pk}": "on_course", "action": "finalize"}
    assert "2 of 3 finalized" in hers.post(third, fields_of(page) | judgement, follow=True).text


def test_bulk_finalizing_takes_only_what_she_has_judged(hers, owner, outsider, period, three):
    ready, changed, untouched = three
    theirs, edited = seen_child(owner, "Di"), seen_child(owner, "Ed")
    theirs.care_team.add(outsider)
    for user, child in ((owner, ready), (owner, changed), (outsider, theirs), (owner, edited)):
        making.judged(user, child)
    build.past_visit(owner, changed, END, goal=changed.goals.get(), successes=0, trials=5)
    url = f"{period.get_absolute_url()}finalize/"
    assert [each.client for each in hers.get(url).context["entries"]] == [ready, edited]
    making.judged(owner, edited, comment="Half a senten")
    tries = [(ready, 1), (ready, 1), (changed, 1), (untouched, 0), (theirs, 1), (edited, 1)]
    answers = [hers.post(f"{url}{child.pk}/", {"revision": at}).json() for child, at in tries]
    assert [each["done"] for each in answers] == [True, True, False, False, False, False]
    assert "changed. Check what you wrote" in answers[2]["remarks"][0]
    assert ReportVersion.objects.get().report.client == ready


def test_proofs_are_of_the_latest_drafts(hers, owner, period, three):
    making.finalized(owner, three[2])
    making.judged(owner, three[0], comment="First thought")
    url = period.get_absolute_url()
    assert "First thought" in text_of(made(hers, f"{url}proof/"))
    making.judged(owner, three[0], comment="Second thought")
    text = text_of(made(hers, f"{url}proof/"))
    assert "Second thought" in text and "First thought" not in text
    assert "Ben" in text and "Cy" not in text


def test_printing_takes_the_stored_reports_of_children_in_her_care(hers, owner, period, three):
    for child in three:
        making.finalized(owner, child)
    ana = making.finalized(owner, three[0], reason="A slip")
    ben = three[1].reports.get().versions.get()
    clinical = making.finalized(owner, three[1], edition="clinical")
    three[2].care_team.clear()
    url = f"{period.get_absolute_url()}print/"
    pages = pages_of(made(hers, url, {"edition": "family"}))
    assert [page for page in pages if page.strip()] == pages_of(ana.pdf) + pages_of(bytes(ben.pdf))
    assert AuditEvent.objects.filter(action="report.reprint").count() == 2
    archive = ZipFile(BytesIO(made(hers, url, {"zip": ""})))
    assert archive.namelist()[0] == "Ana-family-2025-03-01-to-2025-03-31-v2.pdf"
    assert list(map(archive.read, archive.namelist())) == [ana.pdf, ben.pdf]
    assert pages_of(made(hers, url, {"edition": "clinical"})) == pages_of(clinical.pdf)


def test_nothing_to_print_is_said(hers, period):
    for name in ("print/", "proof/"):
        assert "There is no" in hers.post(period.get_absolute_url() + name, follow=True).text


def test_each_child_starts_on_a_fresh_sheet():
    def pdf(pages):
        canvas = Canvas(BytesIO())
        for page in pages:
            canvas.drawString(100, 100, page)
            canvas.showPage()
        return canvas.getpdfdata()

    combined = combine(map(pdf, ["a", "bb", "ccc", "d"]), title="All")
    assert "".join(page.strip() or "-" for page in pages_of(combined)) == "a-bbccc-d"


def test_file_names_are_safe_and_distinct():
    names = ["O'Neil Zoë", "o’neil zoë", "../..\\a:b", "?", "?", "李" * 100]
    archive = ZipFile(BytesIO(zip_up((name, "v1", b"") for name in names)))
    assert archive.namelist() == [
        *("ONeil-Zoë-v1.pdf", "oneil-zoë-v1-2.pdf", "a-b-v1.pdf", "v1.pdf", "v1-2.pdf"),
        "李" * 40 + "-v1.pdf",
    ]


def test_a_period_is_its_owners_while_she_plans(
    signed_in, owner, assistant, outsider, period, child
):
    url = period.get_absolute_url()
    gets = ["", "edit/", "finalize/"]
    posts = ["edit/", "remove/", "print/", "proof/", f"finalize/{child.pk}/"]
    stranger = seen_child(outsider, "Not hers")
    assert signed_in(owner).post(f"{url}finalize/{stranger.pk}/").status_code == 404
    User.objects.filter(pk=owner.pk).update(role=Role.ASSISTANT)
    for user, status in ((owner, 403), (assistant, 404), (outsider, 404)):
        browser = signed_in(user)
        assert {browser.get(url + each).status_code for each in gets} == {status}
        assert {browser.post(url + each).status_code for each in posts} == {status}
    assert signed_in(assistant).get("/reports/").status_code == 403
    assert signed_in(assistant).post("/reports/periods/add/", FORM).status_code == 403
