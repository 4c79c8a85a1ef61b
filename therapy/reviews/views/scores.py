from uuid import UUID

from django.forms.models import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.reviews import services
from therapy.reviews.forms import AssessmentForm
from therapy.reviews.views.levels import review_or_404
from therapy.saving import edits
from therapy.saving.additions import add_once


def add(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = review_or_404(request, client_id).client
    form = AssessmentForm(request.POST if request.method == "POST" else None)
    if add_once(
        request,
        form,
        lambda: services.add_assessment(user=request.user, client=client, **form.cleaned_data),
        among=client.assessments.all(),
        edit_url=lambda earlier, changed: reverse("assessment", args=[client_id, earlier.pk]),
    ):
        return redirect("annual-review", client_id)
    audit.record(request.user, "client.view", client_id, page="test-scores")
    return render(request, "reviews/scores.html", {"client": client, "form": form})


@edits.in_one_transaction
def edit(request: SignedInRequest, client_id: UUID, assessment_id: UUID) -> HttpResponse:
    client = review_or_404(request, client_id).client
    assessment = get_object_or_404(client.assessments, pk=assessment_id)
    if "remove" in request.POST:
        services.remove_assessment(user=request.user, assessment=assessment)
        return redirect("annual-review", client_id)
    data = request.POST if request.method == "POST" else None
    form = AssessmentForm(data, initial=model_to_dict(assessment))
    if edits.is_valid(form):
        services.edit_assessment(user=request.user, assessment=assessment, **form.cleaned_data)
        return redirect("annual-review", client_id)
    audit.record(request.user, "client.view", client_id, page="test-scores")
    context = {"client": client, "form": form, "assessment": assessment}
    return render(request, "reviews/scores.html", context)
