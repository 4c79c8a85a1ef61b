"""Middleware for static files, HTTP methods, caching, storage errors and the time zone."""

import re
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from whitenoise.middleware import WhiteNoiseMiddleware

from therapy.accounts.sign_ins import clinic_of
from therapy.config.errors import not_found, storage_trouble

Handler = Callable[[HttpRequest], HttpResponse]
_METHODS = ("GET", "HEAD", "POST")
_AN_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_OUR_CODE = re.compile(r"/static/(?!django_htmx/).*\.(js|css)")
# Only comments with their lines to themselves, which no parser is needed to find. A string that
# ran over several lines could hold a lookalike, so a test checks that there are none.
_COMMENT = re.compile(rb"^[ \t]*(?://.*|/\*(?:(?!\*/)[\s\S])*\*/\r?)$", re.MULTILINE)
_INDENT = re.compile(rb"\n[ \t]+")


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


class StorageErrorMiddleware(MiddlewareMixin):
    """What fails outside a view, such as saving a sign-in, is answered in `errors` too."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return storage_trouble(request, error, _("That step was not saved."))
