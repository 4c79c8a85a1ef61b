import json

from django.core.exceptions import RequestDataTooBig
from django.http import JsonResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from therapy.accounts.access import SignedInRequest
from therapy.play import child_mode
from therapy.sync import services


@require_POST
def door(request: SignedInRequest) -> JsonResponse:
    try:
        batch = json.loads(request.body)
    except RequestDataTooBig:
        return _error("too_large", "The batch is too large.", 413)
    except (ValueError, RecursionError):
        return _error("malformed", "The body is not JSON.")
    if not (
        isinstance(batch, dict)
        and type(batch.get("sent_at")) is int
        and abs(batch["sent_at"]) < 2**53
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
        sent_at=batch["sent_at"],
        child_mode_visits=child_mode.visits_in_play(request),
    )
    reply = {"answers": answers, "now": round(timezone.now().timestamp() * 1000)}
    if batch.get("wants_key") is True:
        reply["key"] = list(services.queue_key(user=request.user))
    return JsonResponse(reply)


def _error(code: str, message: str, status: int = 400) -> JsonResponse:
    return JsonResponse({"error": code, "message": message}, status=status)
