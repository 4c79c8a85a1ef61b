"""The error pages. None of them says whether a record exists."""

import logging
import re
import sys
from datetime import date

from django.conf import settings
from django.core.exceptions import (
    DisallowedHost,
    TooManyFieldsSent,
    TooManyFilesSent,
    ValidationError,
)
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from therapy.accounts.fields import validate_year
from therapy.backup.errors import Trouble, trouble_behind

_log = logging.getLogger(__name__)


def is_from_a_script(request: HttpRequest) -> bool:
    return "application/json" in (request.headers.get("Accept"), request.content_type)


def refusal(
    request: HttpRequest, status: int, code: str, heading: str, explanation: str
) -> HttpResponse:
    """JSON for a script, and a page for a person."""
    if is_from_a_script(request):
        return JsonResponse({"error": code, "message": explanation}, status=status)
    return _page(request, status, heading, explanation)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, TooManyFieldsSent | TooManyFilesSent):
        explanation = _("A form holds at most %(fields)s fields and %(files)s files.") % {
            "fields": f"{settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,}",
            "files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        }
        return refusal(request, 413, "too_large", _("That is too large"), explanation)
    if isinstance(exception, DisallowedHost):
        explanation = _(
            "To reach Deftdeck from another device, start it with --lan. "
            "Behind a proxy, set DEFTDECK_PUBLIC_URL to this address."
        )
        heading = _("This server does not answer to that name")
        return refusal(request, 400, "unknown_host", heading, explanation)
    explanation = _("Nothing was saved. Go back and try again.")
    # Django takes a sign-in that it cannot store for a bad request.
    return storage_trouble(request, exception) or refusal(
        request, 400, "malformed", _("That could not be read"), explanation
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
    if day := re.search(r"/([0-9]{4})-[0-9]{2}-[0-9]{2}/", request.path):
        try:
            validate_year(date(int(day[1]) or 1, 1, 1))
        except ValidationError as error:
            return _page(request, 404, _("Not found"), error.messages[0])
    return _page(
        request,
        404,
        _("Not found"),
        _("There is no such page, or it belongs to a child who is not in your caseload."),
    )


def server_error(request: HttpRequest) -> HttpResponse:
    # Without the request: reading its user could fail the same way again.
    return storage_trouble(request, sys.exception()) or _page(
        None,
        500,
        _("Something went wrong"),
        _("That step was not saved. Try again; the server’s log has the details."),
    )


def storage_trouble(
    request: HttpRequest, error: BaseException | None, outcome: str = ""
) -> HttpResponse | None:
    """A 5xx for a full disk or a busy database, so that a tablet resends its entries."""
    if not (trouble := trouble_behind(error)):
        return None
    _log.error("A request failed: %s.", trouble.value)
    heading = {
        Trouble.FULL: _("The server’s disk is full"),
        Trouble.UNWRITABLE: _("The server’s disk is full or cannot be written to"),
        Trouble.BUSY: _("Deftdeck is busy with a long job"),
        Trouble.UNREACHABLE: _("The database cannot be reached"),
    }[trouble]
    status, code = 503, "unavailable"
    advice = _("Taps wait on the tablet. Go back and try again in a minute.")
    if trouble.is_the_disk:
        status, code = 507, "disk_full"
        advice = _(
            "Earlier records are safe, and taps wait on the tablet. Ask whoever looks after "
            "Deftdeck to free some space, then go back and try again."
        )
    explanation = f"{outcome or _('Your last step may not have been saved.')} {advice}"
    if is_from_a_script(request):
        return JsonResponse({"error": code, "message": f"{heading}. {explanation}"}, status=status)
    return _page(None, status, heading, explanation)


def _page(request: HttpRequest | None, status: int, heading: str, explanation: str) -> HttpResponse:
    context = {"heading": heading, "explanation": explanation}
    return HttpResponse(render_to_string("site/problem.html", context, request), status=status)
