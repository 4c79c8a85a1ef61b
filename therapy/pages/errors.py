"""The error pages. None of them says whether a record exists."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(
        request,
        400,
        _("That request could not be read"),
        _(
            "It was too large, or it used a name that this server does not answer to. "
            "To reach Deftdeck from another device, start it with --host."
        ),
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(request, 403, _("Not allowed"), str(exception) or _("Your role cannot do this."))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _page(
        request,
        403,
        _("That form has expired"),
        _("Nothing was saved. Go back, copy anything you typed, reload the page and try again."),
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(
        request,
        404,
        _("Not found"),
        _("There is no such page, or it belongs to a child who is not in your caseload."),
    )


def server_error(request: HttpRequest) -> HttpResponse:
    # Without the request: reading its user could fail the same way again.
    return _page(
        None,
        500,
        _("Something went wrong"),
        _("That step was not saved. Try again; the terminal that runs Deftdeck has the details."),
    )


def _page(request: HttpRequest | None, status: int, heading: str, explanation: str) -> HttpResponse:
    context = {"heading": heading, "explanation": explanation}
    return HttpResponse(render_to_string("site/problem.html", context, request), status=status)
