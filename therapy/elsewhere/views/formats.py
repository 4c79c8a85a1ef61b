"""Set once: her district's columns, and its words for each judgment."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.accounts.views.sign_in import next_url
from therapy.elsewhere.forms import ColumnsForm, JudgementsForm
from therapy.elsewhere.models import DistrictFormat
from therapy.elsewhere.services import save_format
from therapy.saving import edits


@edits.in_one_transaction
def columns(request: SignedInRequest) -> HttpResponse:
    form = ColumnsForm(request.POST or None, DistrictFormat.of(request.user))
    if "reset" in request.POST:
        save_format(user=request.user, columns=[])
        return redirect(request.get_full_path())
    if edits.is_valid(form):
        fields = {name: form.cleaned_data[name] for name in ("columns", "dates", "times")}
        save_format(user=request.user, **fields)
        return _saved(request)
    return render(request, "elsewhere/columns.html", {"form": form, "back": _back(request)})


@edits.in_one_transaction
def judgements(request: SignedInRequest) -> HttpResponse:
    require_planner(request.user)
    form = JudgementsForm(request.POST or None, DistrictFormat.of(request.user))
    if edits.is_valid(form):
        save_format(user=request.user, judgements=form.cleaned_data)
        return _saved(request)
    return render(request, "elsewhere/words.html", {"form": form, "back": _back(request)})


def _saved(request: SignedInRequest) -> HttpResponse:
    messages.success(request, _("Saved."))
    return redirect(_back(request))


def _back(request: SignedInRequest) -> str:
    return next_url(request, reverse("to-enter"))
