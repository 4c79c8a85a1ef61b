"""A user's own name, password and PIN."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.db import transaction
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from therapy.accounts.access import SignedInRequest
from therapy.accounts.forms import PinForm, ProfileForm
from therapy.accounts.services import set_pin
from therapy.audit import services as audit


def account(request: SignedInRequest) -> HttpResponse:
    user, saving = request.user, request.POST.get("save")

    def posted(name: str) -> QueryDict | None:
        return request.POST if saving == name else None

    profile = ProfileForm(posted("profile"), instance=user)
    pin = PinForm(posted("pin"))
    password = PasswordChangeForm(user, posted("password"))
    password.fields["old_password"].widget.attrs.pop("autofocus")
    password.fields["new_password1"].help_text = _("At least 8 characters, and not a common one.")
    password.fields["new_password2"].help_text = ""
    if not (profile.is_valid() or pin.is_valid() or password.is_valid()):
        context = {"profile": profile, "pin": pin, "password": password}
        return render(request, "pages/account.html", context)
    with transaction.atomic():
        if saving == "profile":
            profile.save()
        elif saving == "pin":
            set_pin(user=user, pin=pin.cleaned_data["pin"])
        else:
            update_session_auth_hash(request, password.save())
        audit.record(user, f"user.{saving}")
    messages.success(request, _("Saved."))
    return redirect("account")
