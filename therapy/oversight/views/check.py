"""The check, a few seconds at a time: the page asks again until it is done."""

import time

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from therapy.accounts.access import SignedInRequest, require_admin
from therapy.audit import services as audit
from therapy.audit.models import AuditEvent
from therapy.clients.models import Client
from therapy.oversight.forms import CheckForm
from therapy.oversight.lines import Names
from therapy.oversight.verify.run import Verification

SECONDS_A_REQUEST = 3.0
_KEY = "verification"
_MOST_SHOWN = 50


@require_http_methods(["GET", "HEAD", "POST"])
def check(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    if "continue" in request.POST:
        if not (stored := request.session.get(_KEY)):
            return redirect("audit-check")
        return _advance(request, Verification.load(stored))
    form = CheckForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return _advance(request, Verification(noted=form.cleaned_data["noted"]))
    earlier = AuditEvent.objects.filter(action="audit.verify").order_by("-at")[:1]
    context = {"form": form, "last": next(iter(Names().lines(list(earlier))), None)}
    return render(request, "oversight/check.html", context)


def _advance(request: SignedInRequest, run: Verification) -> HttpResponse:
    deadline = time.monotonic() + SECONDS_A_REQUEST
    run.step()
    while not run.is_done and time.monotonic() < deadline:
        run.step()
    if not run.is_done:
        request.session[_KEY] = run.dump()
        context = {"run": run, "children": Client.objects.count()}
        return render(request, "oversight/checking.html", context)
    request.session.pop(_KEY, None)
    # A broken file or table is not written to.
    if not run.stopped_early:
        audit.record(request.user, "audit.verify", found=run.found, last_entry=run.last_entry)
    context = {"run": run, "findings": run.findings[:_MOST_SHOWN]}
    return render(request, "oversight/checked.html", context)
