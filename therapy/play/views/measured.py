from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.play.measures.page import page_of
from therapy.sessions.queries import visit_or_404


@require_safe
def page(request: SignedInRequest, participant_id: UUID, game_id: UUID) -> HttpResponse:
    """One child's figures from one game. It names nobody else who played."""
    visit = visit_or_404(request.user, participant_id)
    seats = visit.seats.select_related("game__activity").order_by("game__started_at")
    seat = get_object_or_404(seats, game=game_id)
    audit.record(request.user, "game.view", visit.client_id, game=game_id, participant=visit.pk)
    context = {
        "visit": visit,
        "game": seat.game,
        "result": visit.results.filter(game_id=game_id, goal=None).first(),
        "found": seat.findings and page_of(seat.findings),
        "other_games": [each.game for each in seats.filter(findings__isnull=False) if each != seat],
    }
    return render(request, "play/measured/page.html", context)
