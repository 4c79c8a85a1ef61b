from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRefresh

from therapy.accounts.models import Clinic

Handler = Callable[[HttpRequest], HttpResponse]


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
        clinic = Clinic.load()
        request.clinic = clinic  # type: ignore[attr-defined]
        with timezone.override(clinic.zone):
            return get_response(request)

    return middleware


class SignInRequired(LoginRequiredMiddleware):
    """A script cannot use a redirect to the sign-in page, so it gets an answer that it can."""

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if request.headers.get("Accept") == "application/json":
            return JsonResponse({"error": "signed_out"}, status=401)
        if request.headers.get("HX-Request"):
            return HttpResponseClientRefresh()
        return super().handle_no_permission(request, view_func)
