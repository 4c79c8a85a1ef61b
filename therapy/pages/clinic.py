"""The admin's pages: settings, users and care teams. They show names, and no other record."""

from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest, require_admin
from therapy.accounts.forms import ColleagueForm
from therapy.accounts.models import Clinic, Logo, User
from therapy.accounts.services import create_user
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.services import change_caseload
from therapy.pages.forms import CaseloadForm, ClinicSettingsForm, LogoForm
from therapy.reports.web import logo_uri


@require_safe
def overview(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    users = User.objects.select_related("supervisor").annotate(children=Count("clients"))
    context = {
        "users": users.order_by("username"),
        "unassigned": Client.objects.current().filter(care_team=None).count(),
    }
    return render(request, "pages/clinic.html", context)


def settings(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    logo_action = request.POST.get("logo_action")
    posted = request.POST if request.method == "POST" and not logo_action else None
    form = ClinicSettingsForm(posted, instance=Clinic.load())
    logo_form = LogoForm(request.POST, request.FILES) if logo_action == "upload" else LogoForm()
    if logo_action == "remove" or logo_form.is_valid():
        return _change_logo(request, logo_form.cleaned_data["logo"] if logo_form.is_bound else None)
    if not form.is_valid():
        context = {"form": form, "logo_form": logo_form, "logo": logo_uri()}
        return render(request, "pages/clinic_settings.html", context)
    with transaction.atomic():
        form.save()
        audit.record(request.user, "clinic.edit", fields=form.changed_data)
    messages.success(request, _("Saved."))
    return redirect("clinic")


def _change_logo(request: SignedInRequest, logo: Logo | None) -> HttpResponse:
    with transaction.atomic():
        Logo.objects.all().delete()
        if logo:
            logo.save()
        audit.record(request.user, "clinic.edit", fields=["logo"])
    messages.success(request, _("Logo saved.") if logo else _("Logo removed."))
    return redirect("clinic-settings")


def add_user(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    form = ColleagueForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "pages/add_user.html", {"form": form})
    with transaction.atomic():
        user = create_user(**form.user_fields())
        audit.record(request.user, "user.add", added=user.pk, role=user.role)
    return redirect("user-caseload", user.pk)


def user_caseload(request: SignedInRequest, user_id: UUID) -> HttpResponse:
    if not request.user.is_admin:
        raise Http404
    member = get_object_or_404(User, pk=user_id)
    form = CaseloadForm(request.POST if request.method == "POST" else None, member=member)
    if not form.is_valid():
        audit.record(request.user, "care_teams.view", member=member.pk)
        return render(request, "pages/user_caseload.html", {"form": form, "member": member})
    wanted, had = set(form.cleaned_data["clients"]), set(form.cleaned_data["had"])
    change_caseload(user=request.user, member=member, joins=wanted - had, leaves=had - wanted)
    messages.success(request, _("Saved."))
    return redirect("clinic")
