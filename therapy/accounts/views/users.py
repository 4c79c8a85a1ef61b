"""Adding a user, and what an admin can do to an account."""

from collections import Counter
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from therapy.accounts import lockout, services
from therapy.accounts.access import SignedInRequest, require_admin
from therapy.accounts.forms import ColleagueForm, NewColleagueForm
from therapy.accounts.models import User
from therapy.accounts.services import create_user
from therapy.audit import services as audit
from therapy.clients.models import Cover
from therapy.notes.queries import visits_to_sign
from therapy.saving import edits
from therapy.saving.additions import add_once


def member_or_404(request: SignedInRequest, user_id: UUID) -> User:
    if not request.user.is_admin:
        raise Http404
    return get_object_or_404(User, pk=user_id)


def add(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    form = NewColleagueForm(request.POST if request.method == "POST" else None)
    typed = request.POST.get("new_password", "")

    def create() -> User:
        user = create_user(must_change_password=True, **form.user_fields())
        audit.record(request.user, "user.add", added=user.pk, role=user.role)
        return user

    def edit_url(earlier: User, changed: set[str]) -> str | None:
        # That page cannot change a password.
        is_kept = not typed or earlier.check_password(typed)
        return reverse("user", args=[earlier.pk]) if is_kept else None

    if user := add_once(request, form, create, among=User.objects.all(), edit_url=edit_url):
        # Only a repeat has errors, since its user name is taken by then.
        if form.errors and typed and not user.check_password(typed):
            messages.warning(
                request, _("The first password stays. To replace it, use Reset password.")
            )
        return redirect("user-caseload", user.pk)
    return render(request, "accounts/add_user.html", {"form": form})


@edits.in_one_transaction
def edit(request: SignedInRequest, user_id: UUID) -> HttpResponse:
    member = member_or_404(request, user_id)
    posted = request.POST if request.method == "POST" else None
    # A form writes what was typed into its instance, and the page must show what is stored.
    form = ColleagueForm(posted, instance=User.objects.get(pk=user_id))
    if edits.is_valid(form):
        try:
            return _save(request, member, form)
        except ValidationError as error:
            form.add_error(None, error)
    hers = Cover.objects.current().filter(Q(user=member) | Q(covers_for=member))
    covers = hers.select_related("user", "covers_for")
    context = {
        "member": member,
        "form": form,
        "children": member.clients.current().count(),
        "has_any_children": member.clients.exists(),
        "covers": Counter(
            (each.user, each.covers_for, each.last_day) for each in covers
        ).most_common(),
        "unsigned": len(visits_to_sign(member)),
        "assistants": member.assistants.filter(is_active=True),
        "password_stamp": services.password_stamp(member),
        "is_locked_out": bool(lockout.locked_out([member])),
    }
    return render(request, "accounts/user.html", context)


@transaction.atomic
def _save(request: SignedInRequest, member: User, form: ColleagueForm) -> HttpResponse:
    changed = services.edit(member=member, mistaken=form.mistaken, **form.user_fields())
    member.refresh_from_db()
    if changed:
        detail = {"role": member.role, "supervisor": member.supervisor_id}
        audit.record(request.user, "user.edit", None, member=member.pk, fields=changed, **detail)
    messages.success(request, _("Saved."))
    if member == request.user and not member.is_admin:
        return redirect("account")
    return redirect("user", member.pk)


@require_POST
def act(request: SignedInRequest, user_id: UUID, action: str) -> HttpResponse:
    member = member_or_404(request, user_id)
    try:
        if member == request.user and action != "unlock":
            raise ValidationError(_("Change your own account under Account, or ask another admin."))
        if action == "reset_password":
            return _reset_password(request, member)
        with transaction.atomic():
            response = _do(request, member, action)
            audit.record(request.user, f"user.{action}", member=member.pk)
        return response
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return redirect("user", member.pk)


@transaction.atomic
def _reset_password(request: SignedInRequest, member: User) -> HttpResponse:
    """The same form, sent again by a reload, shows the same password and changes nothing."""
    member.refresh_from_db()
    present = services.password_stamp(member)
    stamp = request.POST.get("password_stamp", present)
    password = services.temporary_password(
        stamp=stamp, sign_in_key=request.session.session_key or ""
    )
    if stamp == present:
        services.reset_password(member=member, password=password, is_temporary=True)
        audit.record(request.user, "user.reset_password", member=member.pk)
    elif not member.check_password(password):
        raise ValidationError(
            _("This password has been changed since you opened that page, so it was not reset.")
        )
    return render(
        request, "accounts/temporary_password.html", {"member": member, "password": password}
    )


def _do(request: SignedInRequest, member: User, action: str) -> HttpResponse:
    if action == "disable":
        services.disable(member=member)
        done = _("Disabled, and signed out everywhere.")
    elif action == "enable":
        services.enable(member=member)
        done = _("This user can sign in again.")
    elif action == "reset_authenticator":
        services.remove_authenticator(member=member)
        done = _("The authenticator app and its recovery codes are removed.")
    else:
        lockout.clear(member.username)
        done = _("Unlocked.")
    messages.success(request, done)
    return redirect("user", member.pk)
