from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect

from therapy.accounts.access import SignedInRequest
from therapy.clients.queries import client_or_404


def add(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    return redirect(client_or_404(request.user, client_id))
