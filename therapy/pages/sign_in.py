"""Signing in and out, and the first run."""

from typing import Any

from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.db import connection, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from therapy.accounts import demo, setup_code
from therapy.accounts.access import SignedInRequest
from therapy.accounts.forms import ClinicForm, FirstUserForm
from therapy.accounts.models import Role, User
from therapy.accounts.services import create_user
from therapy.audit import services as audit


class SignIn(LoginView):
    template_name = "pages/sign_in.html"
    extra_context = {"demo": demo}

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not User.objects.exists():
            return redirect("first-run")
        return super().get(request, *args, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        audit.record(form.get_user(), "user.sign_in")
        return super().form_valid(form)

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        # Only a known user's id is kept: people type passwords into the name field.
        named = User.objects.filter(username__iexact=form.cleaned_data.get("username", "")).first()
        audit.record(None, "user.sign_in_failed", tried=named and named.pk)
        return super().form_invalid(form)


@require_POST
def sign_out(request: SignedInRequest) -> HttpResponse:
    audit.record(request.user, "user.sign_out")
    auth.logout(request)
    return redirect("login")


@login_not_required
def first_run(request: SignedInRequest) -> HttpResponse:
    if User.objects.exists():
        return redirect("login")
    posted = request.POST if request.method == "POST" else None
    user_form = FirstUserForm(posted, needs_code=setup_code.is_needed(request))
    clinic_form = ClinicForm(posted, instance=request.clinic)
    if not (user_form.is_valid() & clinic_form.is_valid()):
        context = {"user_form": user_form, "clinic_form": clinic_form}
        return render(request, "pages/first_run.html", context)
    with transaction.atomic():
        if User.objects.exists():
            return redirect("login")
        clinic_form.save()
        user = create_user(role=Role.ADMIN, **user_form.user_fields())
        audit.record(user, "clinic.set_up")
    auth.login(request, user)
    return redirect("today")


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    return HttpResponse("ok", content_type="text/plain")
