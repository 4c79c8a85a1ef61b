"""Deftdeck speaks GET, HEAD and POST, and says nothing about a record to any other method."""

import re

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed

from therapy.pages.errors import not_found
from therapy.site.middleware import Handler

_METHODS = ("GET", "HEAD", "POST")
_AN_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def known_methods(get_response: Handler) -> Handler:
    """A record that she may not see answers 404, however it is asked for."""

    def middleware(request: HttpRequest) -> HttpResponse:
        is_known = request.method in _METHODS
        response = get_response(request) if is_known else HttpResponseNotAllowed(_METHODS)
        if response.status_code == 405 and _AN_ID.search(request.path):
            return not_found(request, Http404())
        return response

    return middleware
