from django.http import HttpResponse
from django.shortcuts import render

from therapy.accounts.access import SignedInRequest


def caseload(request: SignedInRequest, **ids: object) -> HttpResponse:
    return render(request, "site/base.html")
