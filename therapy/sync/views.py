import json
import re
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import JsonResponse, RawPostDataException
from django.http.request import split_domain_port
from django.views.decorators.http import require_POST

from therapy.accounts.access import SignedInRequest
from therapy.accounts.setup_code import is_loopback
from therapy.audit.digests import digest_of
from therapy.play import child_mode
from therapy.sync import services
from therapy.sync.clocks import DeviceClock, server_clock


@require_POST
def sync(request: SignedInRequest) -> JsonResponse:
    try:
        batch = json.loads(request.body)
    except RequestDataTooBig:
        return _error("too_large", "The batch is too large.", 413)
    except (ValueError, RecursionError, RawPostDataException):  # the last is a form, already read
        return _error("malformed", "The body is not JSON.")
    if not (
        isinstance(batch, dict)
        and _is_time(batch.get("sent_at"))
        and _is_time(batch.get("clock_error", 0))
        and isinstance(batch.get("entries"), list)
        and all(isinstance(entry, dict) for entry in batch["entries"])
    ):
        return _error("malformed", "A batch has `user`, `sent_at` and a list of `entries`.")
    if len(batch["entries"]) > services.MOST_ENTRIES:
        return _error("too_large", f"A batch holds at most {services.MOST_ENTRIES} entries.", 413)
    if batch.get("user") != str(request.user.pk):
        return _error("other_user", "These entries were made by another user.", 401)
    answers = services.receive(
        user=request.user,
        entries=batch["entries"],
        clock=_clock_of(request, batch),
        child_mode_visits=child_mode.visits_in_play(request),
    )
    reply = {"answers": answers, **server_clock()}
    if batch.get("wants_key") is True:
        reply["key"] = list(services.queue_key(user=request.user))
    return JsonResponse(reply)


def _is_time(value: object) -> bool:
    return type(value) is int and abs(value) < 2**53


def _clock_of(request: SignedInRequest, batch: dict[str, Any]) -> DeviceClock:
    """A device that does not name its clock is known by its sign-in."""
    named = batch.get("clock")
    is_named = isinstance(named, str) and re.fullmatch(r"[\w-]{1,64}", named, re.ASCII) is not None
    return DeviceClock.of_batch(
        name=str(named) if is_named else digest_of({"sign_in": request.session.session_key})[:16],
        sent_at=batch["sent_at"],
        known_error=batch.get("clock_error", 0),
        is_steady=is_named,
        is_the_servers=is_loopback(split_domain_port(request.get_host())[0]),
    )


def _error(code: str, message: str, status: int = 400) -> JsonResponse:
    return JsonResponse({"error": code, "message": message}, status=status)
