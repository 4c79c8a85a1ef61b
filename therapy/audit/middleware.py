"""Puts refused attempts in the trail: a page that her role forbids, or a child who is not hers."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.utils.deprecation import MiddlewareMixin

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client, ClientQuerySet

# From a child to each thing that an address can name.
_PATHS = {
    "client_id": "pk",
    "child_id": "pk",
    "participant_id": "visits",
    "session_id": "visits__session",
    "game_id": "visits__seats__game",
    "version_id": "reports__versions",
    "mandate_id": "mandates",
    "slot_id": "slots",
}


class RecordRefusalsMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> None:
        user, match = request.user, request.resolver_match
        if not (
            isinstance(exception, Http404 | PermissionDenied) and isinstance(user, User) and match
        ):
            return
        children = _named_by(match.kwargs)
        # The admin's pages about a child answer 404 to everyone else.
        for_admins = "child_id" in match.kwargs and not user.is_admin
        if for_admins or isinstance(exception, PermissionDenied):
            audit.record_list(user, "access.forbidden", children or (), page=match.url_name)
        elif children is not None and not children.visible_to(user).exists():
            # Also when there is no such child, so that the two answers take equally long.
            audit.record_list(user, "access.refused", children, page=match.url_name)


def _named_by(arguments: dict[str, Any]) -> ClientQuerySet | None:
    for name, path in _PATHS.items():
        if name in arguments:
            return Client.objects.filter(**{path: arguments[name]}).only("pk")
    return None
