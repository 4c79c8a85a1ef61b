import hashlib
import re
from datetime import date
from html import unescape

import pytest
from django.core.exceptions import ValidationError
from django.db import connection

from tests import build
from tests.jobs.fetching import made
from tests.reports.reading import pages_of
from tests.reports.week import making
from tests.reports.week.making import END, START, address, fields_of, text_of
from tests.saving.pages import form_on
from therapy.audit.models import AppendOnlyError, AuditEvent
from therapy.clients.services import edit_client
from therapy.reports.models import Report, ReportVersion
from therapy.reports.week import finalizing
from therapy.reports.week.drafts import draft_for
from therapy.reports.week.due import reports_due
from therapy.reports.week.queries import roster
from therapy.reports.week.services import discard_draft
from therapy.sessions.services import end_session, start_session
from therapy.verify.children import check_child


@pytest.fixture
def log(owner, child, goal):
    def visit(day, successes):
        build.past_visit(owner, child, date(2025, 3, day), goal=goal, successes=successes, trials=5)

    visit(4, 3)
    return visit


@pytest.fixture
def hers(signed_in, owner, log):
    return signed_in(owner)


@pytest.fixture
def send(hers, child, goal):
    """Posts the form of `page`, or of a fresh page, with changes."""

    def post(action, page=None, edition="", **changes):
        page = page or hers.get(address(child, edition=edition) + "&correct=1")
        for name in {"paragraph", "judgement", "checked"} & changes.keys():
            changes[f"{name}_{goal.pk}"] = changes.pop(name)
        return hers.post(page.context["place"].url, fields_of(page) | changes | {"action": action})

    return post


def wording(child):
    return draft_for(child, START, END).wording


def test_opening_and_saving_the_drafted_text_stores_nothing(hers, child, send):
    assert "3/5 (60%)" in hers.get(address(child)).text
    assert send("save").status_code == 302
    assert not Report.objects.exists()


def test_a_draft_keeps_her_typing_as_text(hers, child, goal, send):
    typed = "<b>Keen</b> & quick\r\n\r\nAt last"
    send("save", comment=typed, paragraph="", edition="clinical")
    page = hers.get(address(child))
    assert "&lt;b&gt;Keen&lt;/b&gt; &amp; quick\n\nAt last" in page.text
    assert (wording(child).on(str(goal.pk)).paragraph, wording(child).home_play) == ("", None)


def test_an_unedited_paragraph_follows_the_results(hers, child, goal, send, log):
    page = hers.get(address(child, edition="clinical"))
    log(5, 5)
    send("save", page, comment="Hers")
    assert wording(child).on(str(goal.pk)).paragraph is None
    assert "The results changed" not in hers.get(address(child)).text


def test_results_that_change_under_her_words_must_be_checked(hers, child, send, log):
    send("save", paragraph="Three of five.", judgement="on_course")
    assert "The results changed after" not in hers.get(address(child)).text
    log(5, 5)
    refused = send("finalize")
    assert "The results changed after" in refused.text
    assert "Three of five." in refused.text
    assert not ReportVersion.objects.exists()
    send("finalize", checked="on")
    assert "Three of five." in text_of(ReportVersion.objects.get().pdf)


def test_she_finalizes_the_figures_on_her_screen_or_nothing(hers, child, send, log):
    page = hers.get(address(child))
    log(5, 5)
    assert "The results just changed" in send("finalize", page, judgement="on_course").text
    assert not ReportVersion.objects.exists()


def test_a_result_logged_while_the_pdf_is_drawn_stops_it(monkeypatch, owner, child, log):
    draw = finalizing.make_pdf
    monkeypatch.setattr(finalizing, "make_pdf", lambda *args: (draw(*args), log(5, 5))[0])
    with pytest.raises(ValidationError, match="just changed"):
        making.finalized(owner, child)


def test_a_missing_judgement_is_named_and_the_typing_is_saved(child, send):
    assert "Choose your judgment of “Deals ten cards”" in send("finalize", comment="Kept").text
    assert wording(child).comment == "Kept"
    assert not ReportVersion.objects.exists()


@pytest.mark.parametrize("typed", ["long " * 5000, "nul \0 here"], ids=["long", "nul"])
def test_text_that_cannot_be_stored_stays_in_the_form(send, typed):
    page = send("save", comment=typed, recommendation="Also typed")
    assert list(page.context["form"].errors) == ["comment"]
    assert "Also typed" in page.text


def test_two_tabs_do_not_overwrite_each_other(hers, child, send):
    first, second = hers.get(address(child)), hers.get(address(child))
    send("save", first, comment="From the tablet")
    compared = send("save", second, comment="From the desk")
    assert "From the tablet" in compared.text and "From the desk" in compared.text
    assert wording(child).comment == "From the tablet"
    send("save", compared, **{"keep-comment": form_on(compared).choice("comment", "hers")})
    assert wording(child).comment == "From the desk"


def test_a_double_submit_finalizes_once(hers, child, send):
    for reason in ("", "A slip"):
        page = hers.get(address(child) + "&correct=1")
        for _tap in range(2):
            assert send("finalize", page, judgement="on_course", reason=reason).status_code == 302
    assert [each.number for each in ReportVersion.objects.all()] == [2, 1]
    assert AuditEvent.objects.filter(action="report.finalize").count() == 2
    assert not Report.objects.get().is_open


def test_two_requests_that_draw_at_once_store_one_version(owner, child, log):
    making.judged(owner, child)
    first, second, third = (draft_for(child, START, END) for _each in range(3))
    version = finalizing.finalize(user=owner, draft=first)
    assert finalizing.finalize(user=owner, draft=second, version_id=version.pk) == version
    with pytest.raises(ValidationError, match="elsewhere"):
        finalizing.finalize(user=owner, draft=third)
    assert ReportVersion.objects.count() == 1


def test_it_reprints_the_same_whatever_changes(hers, owner, child, log):
    version = making.finalized(owner, child, comment="<i>As written</i>")
    url = f"/reports/{version.pk}"
    printed = hers.get(f"{url}.pdf").content
    log(5, 5)
    edit_client(user=owner, client_id=child.pk, given_name="Renamed")
    assert hers.get(f"{url}.pdf").content == printed
    event = AuditEvent.objects.get(action="report.finalize")
    assert event.detail["digest"] == hashlib.sha256(printed).hexdigest()
    assert "<i>As written</i>" in text_of(printed)
    web = hers.get(f"{url}/").text
    assert "Zoë" in web and "Renamed" not in web
    assert "&lt;i&gt;As written" in web
    with pytest.raises(AppendOnlyError):
        version.save()


def test_a_damaged_pdf_is_not_handed_over(hers, owner, child):
    version = making.finalized(owner, child)
    with connection.cursor() as cursor:
        cursor.execute("UPDATE therapy_reportversion SET pdf = %s", [b"%PDF-other"])
    assert "is damaged" in hers.get(f"/reports/{version.pk}.pdf", follow=True).text


def test_each_edition_is_corrected_from_its_own_words(hers, owner, child, send):
    first = making.finalized(owner, child, comment="For the family")
    fresh = hers.get(address(child, edition="clinical"))
    assert "For the family" not in fresh.text
    send("finalize", fresh, comment="Clinical words")  # the judgement came with it
    clinical = ReportVersion.objects.get(edition="clinical")

    link = re.search(r'href="([^"]*correct=1)"', hers.get(first.get_absolute_url()).text)[1]
    page = hers.get(unescape(link))
    assert "For the family" in page.text and "Clinical words" not in page.text
    assert "Give the reason" in send("finalize", page).text
    send("finalize", page, reason="Wrong hand named")
    second = ReportVersion.objects.get(number=2)
    printed = text_of(second.pdf)
    assert second.edition == "family" and "Clinical words" not in printed
    assert "Wrong hand named" in printed and "For the family" in printed
    pages = [hers.get(each.get_absolute_url()).text for each in (first, second, clinical)]
    assert ["Replaced on" in each for each in pages] == [True, False, False]
    for page in pages_of(hers.get(f"/reports/{first.pk}.pdf").content):
        assert "Do not use this report. Use version 2" in page and "REPLACED" in page
    assert hers.get(f"/reports/{second.pk}.pdf").content == second.pdf
    assert hers.get(f"/clients/{child.pk}/report/").text.count(">Replaced<") == 1


def test_a_judgement_that_contradicts_another_edition_is_questioned(owner, child, send):
    making.finalized(owner, child)
    warned = send("finalize", edition="clinical", judgement="not_on_course").text
    assert "has another judgment in the finalized family’s version" in warned


def test_a_correction_may_change_the_dates(hers, owner, child, send, log):
    wrong, right = making.period(owner), making.period(owner, ends_on=date(2025, 3, 20))
    log(25, 5)
    first = making.finalized(owner, child)
    moved = {"reason": "Wrong last day", "ends_on": "2025-03-20"}
    assert "ends before it starts" in send("save", **moved | {"ends_on": "2025-02-01"}).text
    assert "just changed" in send("finalize", **moved).text
    assert [roster(each)[0].is_finalized for each in (wrong, right)] == [True, False]

    making.judged(owner, child, end=right.ends_on)
    assert "another report of this edition" in send("finalize", checked="on").text
    discard_draft(user=owner, report=draft_for(child, START, right.ends_on).report)
    page = hers.get(address(child))
    assert [send("finalize", page).status_code for _tap in range(2)] == [302, 302]
    second, old = ReportVersion.objects.all()
    assert (old.ends_on, old.replacement, second.ends_on) == (END, second, right.ends_on)
    assert "Mar 20, 2025" in text_of(second.pdf) and "Mar 25" not in text_of(second.pdf)
    assert [roster(each)[0].is_finalized for each in (wrong, right)] == [False, True]
    assert text_of(hers.get(f"/reports/{first.pk}.pdf").content).count("Mar 25") > 0
    assert check_child(child.pk)[1] == []


def test_a_withdrawn_report_is_kept_but_no_longer_counts(hers, owner, child):
    period, version = making.period(owner), making.finalized(owner, child)
    url = f"{version.get_absolute_url()}withdraw/"
    assert "Give the reason" in hers.post(url).text
    for reason in ("<b>Not her</b> report", "Twice"):
        page = hers.post(url, {"reason": reason}, follow=True).text
        assert "&lt;b&gt;Not her" in page and "Correct it" not in page
    printed = text_of(hers.get(f"/reports/{version.pk}.pdf").content)
    assert "This report was withdrawn on" in printed and "Not her" not in printed
    assert "There is no" in hers.post(f"{period.get_absolute_url()}print/", follow=True).text
    assert [each.count for each in reports_due(owner, making.DUE)] == [1]
    assert making.finalized(owner, child).number == 1
    assert check_child(child.pk)[1] == []
    Report.objects.filter(withdrawn_at=None).update(withdrawn_at=version.at)
    (finding,) = check_child(child.pk)[1]
    assert "withdrawn" in finding.what


def test_a_discarded_correction_leaves_the_words_that_were_finalized(hers, owner, child, send):
    making.finalized(owner, child, comment="As signed")
    old_page = hers.get(address(child) + "&correct=1")
    send("save", comment="Second thoughts")
    send("discard", old_page)
    assert wording(child).comment == "Second thoughts"
    send("discard")
    assert "This report is finalized" in hers.get(address(child)).text
    assert wording(child).comment == "As signed"


def test_only_a_family_with_another_language_gets_her_translations(hers, owner, child, goal, send):
    def boxes(edition):
        fields = hers.get(address(child, edition=edition)).context["form"].fields
        return [name for name in fields if "translation" in name or "samples" in name]

    assert boxes("family") == []
    edit_client(user=owner, client_id=child.pk, language="es")
    visit = build.running_visit(owner, child, at=child.visits.get().started_at.replace(day=20))
    build.sample(visit, goal=goal)
    assert (len(boxes("family")), boxes("clinical")) == (5, [])
    typed = {f"translation_{goal.pk}": "Reparte bien", f"with_samples_{goal.pk}": "on"}
    send("finalize", judgement="on_course", comment_translation="Con ganas", **typed)
    child.refresh_from_db()
    said = draft_for(child, START, END).subject(owner).commentary
    assert said.translations == {"comment": "Con ganas"}
    assert (said.on(goal.pk).translation, said.on(goal.pk).with_samples) == ("Reparte bien", True)
    assert ReportVersion.objects.get().language == "es"


@pytest.mark.parametrize(
    ("comment", "caution"), [("Dealt to Marcus.", "“Marcus”, the name"), ("\U00013000", "13000")]
)
def test_a_caution_can_be_overruled(owner, child, send, comment, caution):
    at = child.visits.get().started_at.replace(day=20)
    group = start_session(user=owner, clients=[child, build.child([owner], "Marcus")], at=at)
    end_session(user=owner, session_id=group.pk, at=at.replace(minute=30))
    warned = send("finalize", judgement="on_course", comment=comment)
    assert caution in warned.text and "Finalize anyway" in warned.text
    assert ("That is not the other child" in warned.text) == ("Marcus" in comment)
    assert not ReportVersion.objects.exists()
    send("finalize_anyway", warned)
    assert ReportVersion.objects.count() == 1


def test_the_preview_has_her_words(hers, child, send):
    assert "Nearly there" in hers.get(send("preview", comment="Nearly there").url).text
    assert "Nearly there" in text_of(hers.get(address(child, "preview.pdf")).content)


def test_a_new_draft_takes_the_chosen_edition_or_else_the_last_reports(hers, owner, child):
    def edition(asked=""):
        return hers.get(address(child, edition=asked)).context["draft"].report.edition

    assert edition() == "family"
    making.finalized(owner, child, end=date(2025, 3, 10), edition="clinical")
    assert (edition(), edition("discharge")) == ("clinical", "discharge")
    making.finalized(owner, child, end=date(2025, 3, 10), edition="family")
    assert edition() == "family"


def test_yesterdays_draft_is_offered(hers, owner, child):
    making.judged(owner, child, end=date(2025, 3, 30))
    assert "already a draft for Mar 1, 2025 to Mar 30, 2025" in hers.get(address(child)).text


@pytest.mark.parametrize("dates", [(date.min, date.max), (date(2020, 1, 1), date(2020, 1, 1))])
def test_any_dates_can_be_finalized(hers, owner, child, dates):
    version = making.finalized(owner, child, *dates)
    assert "Zoë" in text_of(version.pdf)
    assert hers.get(f"{version.report.get_absolute_url()}&correct=1").status_code == 200


def test_backward_dates_are_explained(hers, child):
    page = hers.get(f"/clients/{child.pk}/report/write/?start={END}&end={START}", follow=True)
    assert "The period ends before it starts" in page.text


def test_an_assistant_reads_but_does_not_write(signed_in, owner, assistant, outsider, child, log):
    version = making.finalized(owner, child)
    for user, writing, reading in ((assistant, 403, 200), (outsider, 404, 404)):
        browser = signed_in(user)
        assert browser.post(address(child)).status_code == writing
        for page in ("write/", "preview/", "preview.pdf"):
            assert browser.get(address(child, page)).status_code == writing
        for ending in ("/", ".pdf"):
            assert browser.get(f"/reports/{version.pk}{ending}").status_code == reading


def test_no_transaction_is_open_while_drawing(transactional_db, monkeypatch, send):
    draw, was_open = finalizing.make_pdf, []

    def watched(*args):
        was_open.append(connection.in_atomic_block)
        return draw(*args)

    monkeypatch.setattr(finalizing, "make_pdf", watched)
    send("finalize", judgement="on_course")
    assert was_open == [False]


def test_a_correction_that_leaves_the_old_spanish_is_questioned(hers, owner, child, send):
    child = edit_client(user=owner, client_id=child.pk, language="es")
    first = making.finalized(owner, child, comment="Left", comment_translation="Izquierda")
    warned = send("finalize", comment="Right", reason="Wrong hand").text
    assert "“Your comment”: you changed the English, but not the Spanish" in warned
    assert send("finalize", comment_translation="Derecha").status_code == 302
    assert "No use este informe" in text_of(hers.get(f"/reports/{first.pk}.pdf").content)


def test_each_child_who_is_left_out_of_a_pile_is_named(hers, owner, child, send):
    period, ben, cy = making.period(owner), *(making.seen_child(owner, n) for n in ("Ben", "Cy"))
    for each, edition in ((child, "family"), (ben, "family"), (cy, "clinical")):
        making.finalized(owner, each, edition=edition)
    send("save", reason="Wrong hand")
    url = f"{period.get_absolute_url()}print/"
    page = hers.post(url, {"edition": "family", "ready": 2}, follow=True).text
    card = page.split("Family’s version: 1 of 3 ready to print")[1].split("Make one PDF")[0]
    assert [name in card for name in ("Zoë", "Ben", "Cy")] == [True, False, True]
    printed = text_of(made(hers, url, {"edition": "family", "ready": 1}))
    assert "Ben" in printed and "Zoë" not in printed


def test_she_is_told_of_an_edition_that_may_hold_the_same_mistake(hers, owner, child, send):
    making.finalized(owner, child)
    clinical = making.finalized(owner, child, edition="clinical")
    done = send("finalize", reason="Wrong hand")
    assert "clinical version for Mar 1, 2025 to Mar 31, 2025 is still in" in hers.get(done.url).text
    page = hers.post(f"{clinical.get_absolute_url()}withdraw/", {"reason": "No"}, follow=True).text
    assert "The family’s version for" in page and "The clinical version for" not in page


def test_typing_the_goals_in_spanish_leads_back_to_the_correction(hers, owner, child):
    making.finalized(owner, edit_client(user=owner, client_id=child.pk, language="es"))
    here = address(child, edition="family") + "&correct=1"
    link = re.search(r'href="([^"]*/translations/[^"]*)"', hers.get(here).text)[1]
    assert hers.post(link, fields_of(hers.get(link))).url == here
