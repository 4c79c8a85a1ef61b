"""Which children a user works with, and handing them to somebody else."""

from functools import reduce
from operator import or_
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from therapy.accounts.access import SignedInRequest
from therapy.accounts.models import User
from therapy.accounts.views.users import member_or_404
from therapy.audit import services as audit
from therapy.clients.forms import CareTeamSearch, CaseloadForm, HandoverForm
from therapy.clients.models import Client, ClientQuerySet, is_current
from therapy.clients.namesakes import Namesakes
from therapy.clients.services import change_caseload
from therapy.notes.queries import has_no_cosigner, has_no_team, visits_to_close
from therapy.schedule.handover import end_cover, hand_over

_CHILDREN_ON_A_PAGE = 50


def caseload(request: SignedInRequest, user_id: UUID) -> HttpResponse:
    """Every button saves the boxes, so searching or paging loses no tick."""
    member = member_or_404(request, user_id)
    posted = request.POST if request.method == "POST" else None
    form, search = CaseloadForm(posted), CareTeamSearch(posted)
    if form.is_valid():
        wanted, had = set(form.cleaned_data["clients"]), set(form.cleaned_data["had"])
        joins, leaves = wanted - had, had - wanted
        change_caseload(user=request.user, member=member, joins=joins, leaves=leaves)
        if joins or leaves:
            done = _("Saved: %(joins)s added, %(leaves)s removed.")
            messages.success(request, done % {"joins": len(joins), "leaves": len(leaves)})
        if "page" not in request.POST:
            return redirect("user", member.pk)
    page = search.page_of(
        _matching(search, member).prefetch_related("care_team"), _CHILDREN_ON_A_PAGE
    )
    audit.record_list(request.user, "care_teams.view", page, member=member.pk)
    context = {"member": member, "form": form, "search": search, "page": page}
    context["namesakes"] = Namesakes.among(Client.objects.all())
    return render(request, "clients/user_caseload.html", context)


def handover(request: SignedInRequest, user_id: UUID) -> HttpResponse:
    member = member_or_404(request, user_id)
    form = HandoverForm(request.POST if request.method == "POST" else None, member=member)
    if form.is_valid():
        try:
            hand_over(user=request.user, member=member, **form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            count = len(form.cleaned_data["clients"])
            done = ngettext(
                "%(count)s child handed over to %(successor)s.",
                "%(count)s children handed over to %(successor)s.",
                count,
            )
            if form.cleaned_data["until"]:
                done = _("%(successor)s is now covering. The details are below.")
            messages.success(request, done % {"count": count, **form.cleaned_data})
            return redirect("user", member.pk)
    shown = member.clients.values_list("pk", flat=True)
    audit.record_list(request.user, "care_teams.view", shown, member=member.pk)
    context = {"member": member, "form": form, "open_work": visits_to_close(member).count()}
    return render(request, "clients/handover.html", context)


@require_POST
def stop_cover(request: SignedInRequest, user_id: UUID) -> HttpResponse:
    member = member_or_404(request, user_id)
    end_cover(user=request.user, member=member)
    messages.success(request, _("The cover has ended, and the sessions from today on are back."))
    return redirect("user", member.pk)


def _matching(search: CareTeamSearch, member: User) -> QuerySet[Client]:
    """Her children, then those with nobody. Other archived children are listed only by a search."""
    seats = Client.care_team.through.objects.filter(client=OuterRef("pk"))
    found: ClientQuerySet = Client.objects.matching(search.wanted("words"))
    if search.wanted("school"):
        found = found.filter(school=search.wanted("school"))
    marked = found.annotate(
        is_hers=Exists(seats.filter(user=member)),
        no_team=has_no_team(),
        no_cosigner=has_no_cosigner(),
    )
    shown = {"hers": Q(is_hers=True), "waiting": Q(no_team=True), "cosign": Q(no_cosigner=True)}
    if not search.wanted("words"):
        marked = marked.filter(reduce(or_, shown.values(), is_current()))
    marked = marked.filter(shown.get(search.wanted("show"), Q()))
    return marked.order_by("-is_hers", "-no_team", "-no_cosigner", "search_text", "pk")
