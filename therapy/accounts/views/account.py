"""A user's own name, password, PIN and sign-ins."""

from contextlib import nullcontext

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from therapy.accounts.access import SignedInRequest
from therapy.accounts.forms import (
    ConfirmedForm,
    NewPasswordForm,
    NewPinForm,
    PasswordForm,
    PinForm,
    ProfileForm,
)
from therapy.accounts.models import User
from therapy.accounts.services import edit, end_sign_ins, set_password, set_pin
from therapy.accounts.views import credentials
from therapy.accounts.views.sign_in import next_url
from therapy.audit import services as audit
from therapy.saving import edits


def account(request: SignedInRequest) -> HttpResponse:
    user, saving = request.user, request.POST.get("save")

    def posted(name: str) -> QueryDict | None:
        return request.POST if saving == name else None

    # The other forms check a password, which is too slow to do under the write lock.
    with transaction.atomic() if saving == "profile" else nullcontext():
        profile = ProfileForm(posted("profile"), instance=User.objects.get(pk=user.pk))
        if edits.is_valid(profile):
            fields = {name: profile.cleaned_data[name] for name in profile.Meta.fields}
            edit(member=user, mistaken=profile.mistaken, **fields)
            audit.record(user, "user.profile")
            messages.success(request, _("Saved."))
            return redirect("account")
    pin = PinForm(posted("pin"), auto_id="pin_%s")
    password = PasswordForm(posted("password"))
    ends_others = saving == "sign_out_elsewhere"
    if not (ends_others or is_confirmed(request, pin) or is_confirmed(request, password)):
        context = {"profile": profile, "pin": pin, "password": password}
        return render(request, "accounts/account.html", context)
    with transaction.atomic():
        if saving == "pin":
            set_pin(user=user, pin=pin.cleaned_data["pin"])
        elif ends_others:
            end_sign_ins(user=user)
        else:
            set_password(user=user, password=password.cleaned_data["new_password"])
        audit.record(user, f"user.{saving}")
    if saving != "pin":
        update_session_auth_hash(request, user)
    messages.success(request, _("Signed out everywhere else.") if ends_others else _("Saved."))
    return redirect("account")


def choose_password(request: SignedInRequest) -> HttpResponse:
    """Replaces a password that an admin knows, so that a signature can only be her own."""
    user: User = request.user
    if not user.must_change_password:
        return redirect("account")
    form = NewPasswordForm(request.POST if request.method == "POST" else None)
    if form.is_valid() and user.check_password(form.cleaned_data["new_password"]):
        form.add_error("new_password", _("Choose one that your admin does not know."))
    if not form.is_valid():
        return render(request, "accounts/choose_password.html", {"form": form})
    with transaction.atomic():
        set_password(user=user, password=form.cleaned_data["new_password"])
        audit.record(user, "user.password")
    update_session_auth_hash(request, user)
    return redirect("today")


def choose_pin(request: SignedInRequest) -> HttpResponse:
    """For a user who has none. It asks for no password, so it never replaces one."""
    if not request.user.pin_hash:
        form = NewPinForm(request.POST if request.method == "POST" else None)
        form.fields["pin"].widget.attrs["autofocus"] = True
        if not form.is_valid():
            return render(request, "accounts/choose_pin.html", {"form": form})
        with transaction.atomic():
            set_pin(user=request.user, pin=form.cleaned_data["pin"])
            audit.record(request.user, "user.pin")
    return redirect(next_url(request))


def is_confirmed(request: SignedInRequest, form: ConfirmedForm) -> bool:
    """Whether the form is valid and holds her password."""
    if form.is_valid():
        try:
            credentials.confirm_password(request, form.cleaned_data["old_password"])
        except ValidationError as error:
            form.add_error("old_password", error)
    return form.is_valid()
