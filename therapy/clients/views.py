from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.audit import services as audit
from therapy.clients import services
from therapy.clients.forms import ClientForm
from therapy.clients.queries import client_or_404


def add(request: SignedInRequest) -> HttpResponse:
    require_planner(request.user)
    form = ClientForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        client = services.add_client(
            user=request.user, care_team=[request.user], **form.cleaned_data
        )
        return redirect(client)
    return render(request, "clients/form.html", {"form": form})


def edit(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    require_planner(request.user)
    name = str(client)
    form = ClientForm(request.POST if request.method == "POST" else None, instance=client)
    if form.is_valid():
        services.edit_client(user=request.user, client_id=client.pk, **form.cleaned_data)
        messages.success(request, _("Saved."))
        return redirect(client)
    audit.record(request.user, "client.view", client.pk, page="edit")
    return render(request, "clients/form.html", {"form": form, "client": client, "name": name})


@require_POST
def archive(request: SignedInRequest, client_id: UUID, archived: bool) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    require_planner(request.user)
    services.set_archived(user=request.user, client=client, archived=archived)
    return redirect(client)
