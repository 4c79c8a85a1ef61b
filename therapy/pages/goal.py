from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect

from therapy.accounts.access import SignedInRequest
from therapy.goals.queries import goal_or_404


def goal_page(request: SignedInRequest, client_id: UUID, goal_id: UUID) -> HttpResponse:
    return redirect(goal_or_404(request.user, client_id, goal_id).client)
