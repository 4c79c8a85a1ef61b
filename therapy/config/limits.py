"""Refuses a request that is too large before reading it, and text that cannot be stored."""

import re

from django.db import DataError
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from therapy.backup import first_restore
from therapy.config.errors import refusal

MEGABYTE = 1024 * 1024
MEGABYTES = 2.5
LOGO_MEGABYTES = 5
IMPORT_MEGABYTES = 50
BACKUP_MEGABYTES = 10_000
# So that a file of exactly the stated size fits with the form around it.
_WRAPPING = 64 * 1024
LONGEST_ADDRESS = 8_000

_NUL_OR_SURROGATE = re.compile(r"NUL|\\u0000|surrogate")


class LimitsMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        query = request.META.get("QUERY_STRING", "")
        if len(request.path) + len(query) > LONGEST_ADDRESS:
            explanation = _("An address has at most %(most)s characters.")
            explanation %= {"most": f"{LONGEST_ADDRESS:,}"}
            return refusal(request, 414, "too_long", _("That address is too long"), explanation)
        if "\x00" in request.path or "%00" in query:
            return _unstorable(request)
        length = request.META.get("CONTENT_LENGTH", "")
        if "chunked" in request.META.get("HTTP_TRANSFER_ENCODING", "").lower() and not length:
            explanation = _("A request must state its size in a Content-Length header.")
            return refusal(request, 411, "no_length", _("That could not be read"), explanation)
        size = int(length[:20]) if length.isascii() and length.isdigit() else 0
        if size > MEGABYTES * MEGABYTE and size > (most := _most_bytes(request)):
            return _too_large(request, most)
        return None

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        """Catches unstorable text that no form or endpoint refused with a message of its own."""
        may_be_text = isinstance(exception, DataError | UnicodeEncodeError)
        return _unstorable(request) if may_be_text and _blames_text(exception) else None


def _most_bytes(request: HttpRequest) -> int:
    try:
        name = resolve(request.path_info).url_name or ""
    except Resolver404:
        name = ""
    if name == "backup-restore" and first_restore.is_allowed(request):
        return BACKUP_MEGABYTES * MEGABYTE + _WRAPPING
    megabytes = {"clinic-settings": LOGO_MEGABYTES}.get(name, 0)
    if "import" in name:
        megabytes = IMPORT_MEGABYTES
    if megabytes and request.user.is_authenticated:
        return megabytes * MEGABYTE + _WRAPPING
    return int(MEGABYTES * MEGABYTE)


def _too_large(request: HttpRequest, most: int) -> HttpResponse:
    if request.user.is_authenticated or most > MEGABYTES * MEGABYTE:
        explanation = _(
            "This page takes up to %(most)s MB. Nothing was saved: go back, and send less."
        )
    else:
        explanation = _("Sign in before you send more than %(most)s MB. Nothing was saved.")
    explanation %= {"most": f"{most * 2 // MEGABYTE / 2:g}"}
    return refusal(request, 413, "too_large", _("That is too large"), explanation)


def _blames_text(exception: Exception) -> bool:
    return bool(_NUL_OR_SURROGATE.search(str(exception)))


def _unstorable(request: HttpRequest) -> HttpResponse:
    explanation = _(
        "It holds an invisible or broken character, which may have been pasted in. "
        "Nothing was saved: go back, and type that part again."
    )
    return refusal(request, 400, "bad_text", _("That text cannot be stored"), explanation)
