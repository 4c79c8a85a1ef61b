from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import render
from django.views.decorators.http import require_safe

from therapy.config import running
from therapy.tablets import addresses, page, pem, serving
from therapy.tablets.addresses import USUAL_PORT
from therapy.tablets.pem import CertificateProblem


@login_not_required
@require_safe
def set_up(request: HttpRequest) -> HttpResponse:
    host = addresses.plain(split_domain_port(request.get_host())[0])
    context: dict[str, Any]
    if not (started := _for_tablets()):
        # Plain http, or a proxy in front: the only address known is the one in use.
        on_server = addresses.is_loopback(host)
        ways = (
            [] if on_server else [page.SetUpAddress(host, request.build_absolute_uri(request.path))]
        )
        context = {"ways": ways, "on_server": on_server, "plain_http": not request.is_secure()}
        context["under_app"] = running.under_app()
        return render(request, page.TEMPLATE, context)
    try:
        context = page.context_for(started, asked_host=host)
        context["only_for_tablets"] = not serving.current()
        return render(request, page.TEMPLATE, context)
    except CertificateProblem:
        return render(request, page.TEMPLATE, {"damaged": True}, status=503)


@require_safe
def for_it(request: HttpRequest) -> HttpResponse:
    started = _for_tablets()
    port = started.port if started else USUAL_PORT
    context: dict[str, Any] = {"port": str(port), "welcome_port": str(port + 1)}
    # There is none until tablets have been turned on once.
    with suppress(CertificateProblem):
        context["authority"] = page.described(pem.read_certificate(serving.authority_file()))
    return render(request, "tablets/for_it.html", context)


@login_not_required
@require_safe
def authority_file(request: HttpRequest) -> HttpResponse:
    started = serving.current()
    try:
        certificate = started.authority_certificate() if started else None
    except CertificateProblem:
        return render(request, page.TEMPLATE, {"damaged": True}, status=503)
    if not certificate:
        raise Http404
    return HttpResponse(page.authority_file(certificate), page.AUTHORITY_TYPE)


def _for_tablets() -> serving.Serving | None:
    """The app's window serves this computer's browser from one server, and tablets from another."""
    if this := serving.current():
        return this
    beside = running.Running(settings.DATA_DIR, running.TABLETS).facts().get("serving")
    return serving.Serving(**beside) if beside else None
