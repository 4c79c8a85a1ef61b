"""The admin's front page, and the clinic's settings."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from therapy.accounts import lockout
from therapy.accounts.access import SignedInRequest, require_admin
from therapy.accounts.forms import ClinicSettingsForm, LogoForm, UserSearch
from therapy.accounts.models import Clinic, Logo, User
from therapy.audit import services as audit
from therapy.clients.models import is_current
from therapy.clients.names import fold
from therapy.notes.queries import count_unattended
from therapy.reports.web import logo_uri
from therapy.saving import edits
from therapy.sessions.times import follow_time_zone

_USERS_ON_A_PAGE = 10


def overview(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    search = UserSearch(request.POST if request.method == "POST" else None)
    users = User.objects.select_related("supervisor").annotate(
        children=Count("clients", filter=is_current("clients__"))
    )
    page = search.page_of(_matching(search, users), _USERS_ON_A_PAGE)
    context = {
        "search": search,
        "page": page,
        "locked_out": lockout.locked_out(page),
        "unattended": count_unattended(),
    }
    return render(request, "accounts/clinic.html", context)


def settings(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    logo_action = request.POST.get("logo_action")
    logo_form = LogoForm(request.POST, request.FILES) if logo_action == "upload" else LogoForm()
    # Decoding a picture is too slow to do under the write lock.
    if logo_action == "remove" or logo_form.is_valid():
        return _change_logo(request, logo_form.cleaned_data["logo"] if logo_form.is_bound else None)
    posted = request.POST if request.method == "POST" and not logo_action else None
    return _edit_settings(request, posted, logo_form)


@edits.in_one_transaction
def _edit_settings(
    request: SignedInRequest, posted: QueryDict | None, logo_form: LogoForm
) -> HttpResponse:
    clinic = Clinic.load()
    zone_was = clinic.time_zone
    form = ClinicSettingsForm(posted, instance=clinic, admin=request.user)
    if not edits.is_valid(form):
        context = {"form": form, "logo_form": logo_form, "logo": logo_uri()}
        return render(request, "accounts/clinic_settings.html", context)
    form.save()
    if clinic.time_zone != zone_was:
        follow_time_zone(user=request.user, was=zone_was)
    audit.record(request.user, "clinic.edit", fields=form.changed_data)
    messages.success(request, _("Saved."))
    return redirect("clinic")


@transaction.atomic
def _change_logo(request: SignedInRequest, logo: Logo | None) -> HttpResponse:
    Logo.objects.all().delete()
    if logo:
        logo.save()
    audit.record(request.user, "clinic.edit", fields=["logo"])
    messages.success(request, _("Logo saved.") if logo else _("Logo removed."))
    return redirect("clinic-settings")


def _matching(search: UserSearch, users: QuerySet[User]) -> list[User]:
    def text(user: User) -> str:
        return fold(f"{user.full_name} {user.username} {user.get_role_display()}")

    words = fold(search.wanted("words")).split()
    found = [user for user in users if all(word in text(user) for word in words)]
    return sorted(found, key=lambda user: (not user.is_active, fold(str(user))))
