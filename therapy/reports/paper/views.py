"""The Printables page and its PDFs."""

from collections.abc import Callable, Sequence
from math import ceil
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from reportlab.lib.units import inch, mm

from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.catalog.models import Activity
from therapy.clients.models import Client
from therapy.clients.queries import client_or_404
from therapy.reports.paper.data_sheet import data_sheet_pdf
from therapy.reports.paper.decks import DECKS, SIZES, deck_pdf
from therapy.reports.paper.home_choices import HomeSheetForm, choices_for
from therapy.reports.paper.home_sheet import TooLong, home_sheet_pdf
from therapy.reports.paper.mats import MATS
from therapy.reports.paper.rule_sheet import rule_sheets_pdf
from therapy.reports.paper.sheets import publisher_notice
from therapy.reports.pdf.text import FONTS_IN_USE
from therapy.reports.views import inline_pdf, shows_pdf


@require_safe
def printables(request: SignedInRequest) -> HttpResponse:
    sizes = {
        key: [
            {
                "key": size_key,
                "name": size.name,
                "inches": f"{size.width / inch:g} × {size.height / inch:g}",
                "millimeters": f"{size.width / mm:.1f} × {size.height / mm:.1f}",
                "sheets": ceil(len(deck.faces) / size.per_sheet),
            }
            for size_key, size in SIZES.items()
        ]
        for key, deck in DECKS.items()
    }
    context = {
        "sizes": sizes,
        "activities": Activity.objects.in_use(),
        "paper": request.clinic.get_paper_display(),
        "notice": publisher_notice(),
    }
    return render(request, "reports/paper.html", context)


@require_safe
@shows_pdf
def deck(request: SignedInRequest, name: str, size: str, backs: bool) -> HttpResponse:
    if name not in DECKS or size not in SIZES:
        raise Http404
    return _pdf(
        f"{name}-deck-{size}{'-with-backs' if backs else ''}",
        lambda: deck_pdf(DECKS[name], SIZES[size], backs=backs, paper=request.clinic.paper),
    )


@require_safe
@shows_pdf
def mat(request: SignedInRequest, name: str) -> HttpResponse:
    if name not in MATS:
        raise Http404
    return _pdf(f"{name}-mat", lambda: MATS[name](request.clinic.paper))


@require_safe
@shows_pdf
def rule_sheet(request: SignedInRequest, activity_id: UUID) -> HttpResponse:
    activity = get_object_or_404(Activity, pk=activity_id)
    # Her own activity may be named after a child.
    name = "rules" if activity.author_id else f"{slugify(activity.name)}-rules"
    return _pdf(name, lambda: rule_sheets_pdf([activity], paper=request.clinic.paper))


@require_safe
@shows_pdf
def every_rule_sheet(request: SignedInRequest) -> HttpResponse:
    activities = Activity.objects.in_use()
    return _pdf("rules", lambda: rule_sheets_pdf(activities, paper=request.clinic.paper))


@require_safe
@shows_pdf
def data_sheet(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    response = _pdf("data-sheet", lambda: data_sheet_pdf(client, request.clinic))
    audit.record(request.user, "report.print", client.pk, kind="data-sheet")
    return response


@require_safe
def home_sheet_page(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    return _home_choices(request, client_or_404(request.user, client_id))


@require_safe
@shows_pdf
def home_sheet(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    form = HomeSheetForm(request.GET)
    if not form.is_valid():
        return _home_choices(request, client, errors=form.errors["activity"])
    chosen = list(form.cleaned_data["activity"])
    try:
        response = _pdf("home-sheet", lambda: home_sheet_pdf(client, chosen, request.clinic))
    except TooLong:
        error = _("That is too much for one page. Choose fewer, or shorten your own activity.")
        return _home_choices(request, client, errors=[error])
    audit.record(request.user, "report.print", client.pk, kind="home-sheet")
    return response


def _home_choices(
    request: SignedInRequest, client: Client, errors: Sequence[object] = ()
) -> HttpResponse:
    """With `errors`, what she chose stays checked, in place of our suggestions."""
    choices, chosen = choices_for(client, request.clinic.today()), request.GET.getlist("activity")
    if not errors:
        # Only she can tell whether an activity is safe with the child's precautions.
        suggested = [str(each.activity.pk) for each in choices if each.is_suggested]
        chosen = [] if client.precautions else suggested
    context = {
        "client": client,
        "choices": choices,
        "checked": [each.activity for each in choices if str(each.activity.pk) in chosen],
        "any_in_english": any(each.lacks_translation for each in choices),
        "errors": errors,
    }
    audit.record(request.user, "client.view", client.pk, page="home-sheet")
    return render(request, "reports/home_sheet.html", context)


def _pdf(name: str, make: Callable[[], bytes]) -> HttpResponse:
    with FONTS_IN_USE:
        return inline_pdf(make(), name)
