from django.http import HttpResponse
from django.shortcuts import render

from therapy.accounts.access import SignedInRequest, require_planner


def choose_roster(request: SignedInRequest) -> HttpResponse:
    require_planner(request.user)
    return render(request, "exchange/choose.html")
