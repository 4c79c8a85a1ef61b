"""Signing in and out, and the first run."""

from datetime import timedelta

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import connection, transaction
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from therapy.accounts import demo, setup_code, sign_ins, two_factor
from therapy.accounts.access import SignedInRequest
from therapy.accounts.forms import ClinicForm, CodeForm, FirstUserForm, SignInForm
from therapy.accounts.models import Role, User
from therapy.accounts.services import create_user
from therapy.accounts.views import credentials
from therapy.audit import services as audit
from therapy.backup import reminder
from therapy.config import running

_AWAITS_CODE = "awaits_code"
_TIME_FOR_THE_CODE = timedelta(minutes=10)


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.method != "POST" and not User.objects.exists():
        return redirect("first-run")
    form = SignInForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            user = credentials.check_password(request, **form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            return _after_password(request, user)
    context = {"form": form, "next": next_url(request), "demo": demo}
    context["has_window"] = running.under_app() and not setup_code.is_needed(request)
    return render(request, "accounts/sign_in.html", context, status=_status(form))


def next_url(request: HttpRequest, otherwise: str = "") -> str:
    """Where she was going, if that is one of our pages."""
    wanted = request.POST.get("next", request.GET.get("next", ""))
    is_ours = wanted.isprintable() and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    return wanted if is_ours and wanted.startswith("/") else otherwise or reverse("today")


def _after_password(request: HttpRequest, user: User) -> HttpResponse:
    if not user.authenticator_key:
        credentials.sign_in(request, user)
        return redirect(next_url(request))
    request.session[_AWAITS_CODE] = {
        "user": str(user.pk),
        "proof": user.get_session_auth_hash(),
        "until": (timezone.now() + _TIME_FOR_THE_CODE).timestamp(),
        "next": next_url(request),
    }
    return redirect("login-code")


@login_not_required
def code(request: HttpRequest) -> HttpResponse:
    waiting = request.session.get(_AWAITS_CODE)
    if not waiting or waiting["until"] <= timezone.now().timestamp():
        return redirect("login")
    user = User.objects.filter(pk=waiting["user"], is_active=True).first()
    if not user or waiting["proof"] != user.get_session_auth_hash():
        return redirect("login")
    form = CodeForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            credentials.check_code(request, user, form.cleaned_data["code"])
        except ValidationError as error:
            form.add_error(None, error)
    if not form.is_valid():
        return render(request, "accounts/code.html", {"form": form}, status=_status(form))
    del request.session[_AWAITS_CODE]
    credentials.sign_in(request, user, code=form.cleaned_data["code"])
    if two_factor.is_recovery_code(form.cleaned_data["code"]):
        left = _("That recovery code is used up. Codes left: %(count)s. Make more under Account.")
        messages.warning(request, left % {"count": user.recovery_codes.count()})
    return redirect(waiting["next"])


def _status(form: Form) -> int:
    return 429 if form.has_error(NON_FIELD_ERRORS, "locked_out") else 200


@require_POST
def sign_out(request: SignedInRequest) -> HttpResponse:
    audit.record(request.user, "user.sign_out")
    auth.logout(request)
    response = redirect("login")
    sign_ins.cover_pages(response)
    return response


@login_not_required
def first_run(request: SignedInRequest) -> HttpResponse:
    if User.objects.exists():
        return redirect("login")
    posted = request.POST if request.method == "POST" else None
    user_form = FirstUserForm(posted, needs_code=setup_code.is_needed(request))
    clinic_form = ClinicForm(posted, instance=request.clinic)
    if not (user_form.is_valid() & clinic_form.is_valid()):
        context = {"user_form": user_form, "clinic_form": clinic_form}
        return render(request, "accounts/first_run.html", context)
    with transaction.atomic():
        if User.objects.exists():
            return redirect("login")
        clinic_form.save()
        user = create_user(role=Role.ADMIN, **user_form.user_fields())
        audit.record(user, "clinic.set_up")
    sign_ins.begin(request, user)
    return redirect("backup-place" if reminder.owed(request.clinic) else "today")


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    return HttpResponse("ok", content_type="text/plain")
