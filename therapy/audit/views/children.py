"""Any child, found by name: who saw the record, and erasing it."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from therapy.accounts.access import SignedInRequest, require_admin
from therapy.audit import services as audit
from therapy.audit.forms import ChildSearch, EraseForm
from therapy.audit.models import AuditEvent
from therapy.audit.queries import viewers_of
from therapy.audit.views.lines import TrailNames
from therapy.backup.expiry import leaves_backups_on
from therapy.clients.models import Client, is_current
from therapy.clients.namesakes import Namesakes
from therapy.erasure.mentions import Mentions
from therapy.erasure.reach import rows_about, what_goes
from therapy.erasure.services import erase_child

_MOST_FOUND = 25


@require_http_methods(["GET", "HEAD", "POST"])
def find(request: SignedInRequest) -> HttpResponse:
    """The search is POSTed, so that no name reaches a URL. Nobody is listed until it is."""
    require_admin(request.user)
    form, found = ChildSearch(request.POST if request.method == "POST" else None), []
    if form.is_valid():
        children = Client.objects.matching(form.cleaned_data["words"])
        if form.cleaned_data["archived"]:
            children = children.exclude(is_current())
        found = list(children[: _MOST_FOUND + 1])
    shown = found[:_MOST_FOUND]
    if shown:
        audit.record_list(request.user, "client.list", shown, page="audit")
    context = {"form": form, "children": shown, "has_more": len(found) > _MOST_FOUND}
    context["namesakes"] = Namesakes.among(Client.objects.all())
    return render(request, "audit/find.html", context)


@require_safe
def viewers(request: SignedInRequest, child_id: UUID) -> HttpResponse:
    child = _child_unless_erased(request, child_id)
    events = AuditEvent.objects.filter(client_id=child_id)
    names, team = (
        TrailNames(),
        set(child.care_team.values_list("pk", flat=True)) if child else set(),
    )
    rows = [
        {"name": names.user(each.user_id), "is_on_team": each.user_id in team, "did": each}
        for each in viewers_of(child_id)
    ]
    audit.record(request.user, "audit.viewers", child_id)
    erasure = None if child else events.filter(action="client.erase").order_by("at").last()
    context: dict[str, object] = {
        "child_id": child_id,
        "child": child,
        "rows": rows,
        "erasure": erasure,
    }
    if erasure and erasure.user:  # one with no user was repeated by a restore
        context["leaves_backups_on"] = leaves_backups_on(request.clinic.date_of(erasure.at))
    return render(request, "audit/viewers.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def erase(request: SignedInRequest, child_id: UUID) -> HttpResponse:
    child = _child_unless_erased(request, child_id)
    if not (child and child.is_archived):
        return redirect("audit-child", child_id)
    form = EraseForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            is_cleared = erase_child(user=request.user, client_id=child_id, **form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            return _erased(request, child_id, is_cleared)
    mentions = Mentions(child, rows_about(child)).remnants(request.user)
    audit.record(request.user, "client.erase_view", child_id)
    if named := [each.client for each in mentions if each.client]:
        audit.record_list(request.user, "client.list", named, page="erase")
    context = {
        "form": form,
        "child": child,
        "leaves_backups_on": leaves_backups_on(request.clinic.today()),
        "counts": what_goes(child),
        "signed": [each for each in mentions if each.is_signed],
        "unsure": [each for each in mentions if not each.is_signed],
        "is_hers": Client.objects.visible_to(request.user).filter(pk=child_id).exists(),
    }
    return render(request, "audit/erase.html", context)


def _child_unless_erased(request: SignedInRequest, child_id: UUID) -> Client | None:
    if not request.user.is_admin:
        raise Http404
    child = Client.objects.filter(pk=child_id).first()
    if not (child or AuditEvent.objects.filter(client_id=child_id).exists()):
        raise Http404
    return child


def _erased(request: SignedInRequest, child_id: UUID, is_cleared: bool) -> HttpResponse:
    if is_cleared:
        messages.success(request, _("The record is erased."))
    else:
        warning = _(
            "The record is erased, but the database file was busy or the disk too full to rewrite "
            "it. Until the next erasure, unused parts of the file may hold earlier wordings."
        )
        messages.warning(request, warning)
    return redirect("audit-child", child_id)
