from django.db.models import OuterRef, Prefetch, Subquery, UUIDField
from django.http import HttpResponse
from django.shortcuts import render

from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.clients.forms import CaseloadFilter
from therapy.clients.models import Client
from therapy.clients.namesakes import namesakes_of
from therapy.endings import school_year
from therapy.goals.models import Goal, in_use_on
from therapy.sessions.models import THERAPY, Participant


def caseload(request: SignedInRequest) -> HttpResponse:
    """The search is POSTed, so that no name reaches a URL or a browser's history."""
    today = request.clinic.today()
    hers = Client.objects.visible_to(request.user)
    everyone = namesakes_of(request.user).children
    schools = sorted({each.school for each in everyone if each.school})
    form = CaseloadFilter(request.POST, schools=schools)
    visits = Participant.objects.filter(client=OuterRef("pk")).order_by("-date")
    treated = visits.counted().present().filter(session__service__in=THERAPY)
    goals = Goal.objects.filter(in_use_on(today), parent=None)
    clients = (
        form.narrow(hers)
        .annotate(
            last_seen=Subquery(treated.values("date")[:1]),
            running=Subquery(visits.running().order_by().values("session")[:1], UUIDField()),
        )
        .prefetch_related(Prefetch("goals", goals, to_attr="active_goals"))
    )
    audit.record_list(request.user, "caseload.view", clients)
    context = {"form": form, "clients": clients, "has_any": bool(everyone)}
    context["is_year_beginning"] = school_year.year_beginning(today)
    context["offers_new_year"] = not request.htmx and school_year.is_offered(request.user, today)
    return render(request, f"clients/caseload.html{'#list' if request.htmx else ''}", context)
