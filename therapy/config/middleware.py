"""Middleware for static files, HTTP methods, caching, storage errors and the time zone."""

import logging
import re
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from django.db import connections
from django.db.utils import DatabaseErrorWrapper
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _
from whitenoise.middleware import WhiteNoiseMiddleware

from therapy.accounts.sign_ins import clinic_of
from therapy.backup.errors import Trouble, trouble_behind
from therapy.config.errors import not_found

Handler = Callable[[HttpRequest], HttpResponse]
_METHODS = ("GET", "HEAD", "POST")
_AN_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_OUR_CODE = re.compile(r"/static/(?!django_htmx/).*\.(js|css)")
# Only comments with their lines to themselves, which no parser is needed to find. A string that
# ran over several lines could hold a lookalike, so a test checks that there are none.
_COMMENT = re.compile(rb"^[ \t]*(?://.*|/\*(?:(?!\*/)[\s\S])*\*/\r?)$", re.MULTILINE)
_INDENT = re.compile(rb"\n[ \t]+")
_log = logging.getLogger(__name__)


def no_store(get_response: Handler) -> Handler:
    """No page may stay in a shared tablet's cache. Static files are answered before this."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        add_never_cache_headers(response)
        return response

    return middleware


def clinic_time(get_response: Handler) -> Handler:
    """Shows every date in the clinic's time zone, and hands the clinic to the templates."""

    def middleware(request: HttpRequest) -> HttpResponse:
        clinic = clinic_of(request.user)
        request.clinic = clinic  # type: ignore[attr-defined]
        with timezone.override(clinic.zone):
            return get_response(request)

    return middleware


def known_methods(get_response: Handler) -> Handler:
    """A record that she may not see answers 404, however it is asked for."""

    def middleware(request: HttpRequest) -> HttpResponse:
        is_known = request.method in _METHODS
        response = get_response(request) if is_known else HttpResponseNotAllowed(_METHODS)
        if response.status_code == 405 and _AN_ID.search(request.path):
            return not_found(request, Http404())
        return response

    return middleware


class StaticFiles(WhiteNoiseMiddleware):  # type: ignore[misc]
    """Sends scripts and styles without comments or indents, a fifth of a page's bytes."""

    @staticmethod
    def serve(static_file: Any, request: HttpRequest) -> Any:
        # Compressing a file marks its ETag as weak, and WhiteNoise does not know its own tag in
        # that form, so every page would fetch every file again.
        if tag := request.META.get("HTTP_IF_NONE_MATCH"):
            request.META["HTTP_IF_NONE_MATCH"] = tag.removeprefix("W/")
        if not _OUR_CODE.fullmatch(request.path_info):
            return WhiteNoiseMiddleware.serve(static_file, request)
        request.META.pop("HTTP_RANGE", None)  # it would count bytes that are not sent
        found = static_file.get_response(request.method, request.META)
        headers = {name: value for name, value in found.headers if name != "Content-Length"}
        response = HttpResponse(status=found.status, headers=headers)
        if found.status == HTTPStatus.NOT_MODIFIED:
            del response["Content-Type"]
        elif found.file:
            with found.file as source:
                # Line numbers stay, so that an error in the browser points at the source.
                code = _COMMENT.sub(lambda c: b"\n" * c[0].count(b"\n"), source.read())
            response.content = _INDENT.sub(b"\n", code)
            response["Content-Length"] = len(response.content)
        return response


class _ErrorRecorder(DatabaseErrorWrapper):
    """Remembers a storage error from any statement or commit, even one that is caught."""

    trouble: Trouble | None = None

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        self.trouble = self.trouble or trouble_behind(error)
        super().__exit__(kind, error, traceback)


class StorageErrorMiddleware:
    """Answers a full disk or a busy database with a 5xx, so a tablet resends its entries."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # What fails in other middleware, such as saving a sign-in, arrives as a 400 or a 500.
        database = connections["default"]
        usual, recorder = database.wrap_database_errors, _ErrorRecorder(database)
        database.wrap_database_errors = recorder  # type: ignore[misc]  # a cached property
        try:
            response = self.get_response(request)
        finally:
            database.wrap_database_errors = usual  # type: ignore[misc]
        if recorder.trouble and response.status_code in (400, 500):
            return _answer(request, recorder.trouble, _("Your last step may not have been saved."))
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        trouble = trouble_behind(error)
        return _answer(request, trouble, _("That step was not saved.")) if trouble else None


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
