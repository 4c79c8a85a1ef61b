"""Answers plainly when the disk is full, or the database is busy or out of reach."""

import logging
from typing import Any

from django.db import connections
from django.db.utils import DatabaseErrorWrapper
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from therapy.backup.storage import Trouble, trouble_behind
from therapy.site.middleware import Handler

_log = logging.getLogger(__name__)


class _Witness(DatabaseErrorWrapper):
    """Every statement and commit passes through one of these."""

    trouble: Trouble | None = None

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        self.trouble = self.trouble or trouble_behind(error)
        super().__exit__(kind, error, traceback)


class StorageErrors:
    """Never a 200, so a tablet keeps its entries and sends them again."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # What fails in other middleware, such as saving a sign-in, arrives as a 400 or a 500.
        database = connections["default"]
        usual, witness = database.wrap_database_errors, _Witness(database)
        database.wrap_database_errors = witness  # type: ignore[misc]  # a cached property
        try:
            response = self.get_response(request)
        finally:
            database.wrap_database_errors = usual  # type: ignore[misc]
        if witness.trouble and response.status_code in (400, 500):
            return _answer(request, witness.trouble, _("Your last step may not have been saved."))
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        trouble = trouble_behind(error)
        return _answer(request, trouble, _("That step was not saved.")) if trouble else None


storage_errors = StorageErrors


def _answer(request: HttpRequest, trouble: Trouble, outcome: str) -> HttpResponse:
    _log.error("A request failed: %s.", trouble.value)
    heading, advice = _words(trouble)
    is_disk = trouble in (Trouble.FULL, Trouble.UNWRITABLE)
    response: HttpResponse
    if request.headers.get("Accept") == "application/json":
        code = "disk_full" if is_disk else "unavailable"
        response = JsonResponse({"error": code, "message": f"{heading}. {outcome} {advice}"})
    else:
        # Without the request: reading its user could fail the same way again.
        context = {"heading": heading, "explanation": f"{outcome} {advice}"}
        response = HttpResponse(render_to_string("site/problem.html", context))
    response.status_code = 507 if is_disk else 503
    return response


def _words(trouble: Trouble) -> tuple[str, str]:
    make_room = _(
        "Earlier records are safe, and taps wait on the tablet. Ask whoever looks after "
        "Deftdeck to free some space, then go back and try again."
    )
    wait = _("Taps wait on the tablet. Go back and try again in a minute.")
    return {
        Trouble.FULL: (_("The server’s disk is full"), make_room),
        Trouble.UNWRITABLE: (_("The server’s disk is full or cannot be written to"), make_room),
        Trouble.BUSY: (_("Deftdeck is busy with a long job"), wait),
        Trouble.UNREACHABLE: (_("The database cannot be reached"), wait),
    }[trouble]
