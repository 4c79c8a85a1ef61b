from contextlib import suppress
from dataclasses import asdict, replace

from django.http import HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest, require_admin
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.oversight.forms import TrailFilter
from therapy.oversight.lines import Names
from therapy.oversight.trail import page_of
from therapy.oversight.trail_file import trail_file

PAGE_SIZE = 50


@require_safe
def trail(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    form = TrailFilter(request.GET)
    if not form.is_valid():
        return render(request, "oversight/trail.html", {"form": form}, status=400)
    search, before = form.search(request.clinic.zone), _before(request)
    events = page_of(search, PAGE_SIZE + 1, before)
    lines = Names().lines(events[:PAGE_SIZE])
    child = Client.objects.filter(pk=search.client_id).first() if search.client_id else None
    named = Client.objects.filter(
        pk__in={search.client_id, *(e.client_id for e in events[:PAGE_SIZE])}
    )
    audit.record_list(request.user, "audit.view", named.values_list("pk", flat=True))
    context = {
        "form": form,
        "lines": lines,
        "child_id": search.client_id,
        "child": child,
        "is_first_page": not before,
        "older": lines[-1].event.sequence if len(events) > PAGE_SIZE else None,
    }
    return render(request, "oversight/trail.html", context)


@require_safe
def export(request: SignedInRequest) -> HttpResponseBase:
    require_admin(request.user)
    form = TrailFilter(request.GET)
    if not form.is_valid():
        return render(request, "oversight/trail.html", {"form": form}, status=400)
    search = form.search(request.clinic.zone)
    filters = {name: value for name, value in asdict(search).items() if value}
    event = audit.record(request.user, "audit.export", search.client_id, filters=filters)
    name = f"audit-trail-{request.clinic.today()}.csv"
    return StreamingHttpResponse(
        trail_file(replace(search, last_entry=event.sequence), request.clinic.zone),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


def _before(request: SignedInRequest) -> int | None:
    with suppress(ValueError):
        return int(request.GET.get("before", "")[:18])
    return None
