from collections.abc import Callable
from functools import partial
from typing import cast
from uuid import UUID

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.catalog import services
from therapy.catalog.forms import ActivityForm, SkillForm
from therapy.catalog.guides import COUNTER_KINDS, steps_of
from therapy.catalog.models import Activity, Skill
from therapy.clients.models import Language
from therapy.clients.name_search import Certainty
from therapy.clients.other_children import OtherChildren
from therapy.saving import edits
from therapy.saving.additions import add_once


@require_safe
def catalog(request: SignedInRequest) -> HttpResponse:
    retired = Q(retired_at__isnull=False, slug__startswith="own-")
    context = {
        "activities": Activity.objects.in_use(),
        "skills": Skill.objects.in_use(),
        "retired": [
            *Activity.objects.filter(retired),
            *Skill.objects.filter(retired),
        ],
    }
    return render(request, "catalog/catalog.html", context)


@require_safe
def activity(request: SignedInRequest, activity_id: UUID) -> HttpResponse:
    found = get_object_or_404(Activity, pk=activity_id)
    set_up, how_to_play = (found.guide.get(part, []) for part in ("set_up", "how_to_play"))
    context = {
        "activity": found,
        "set_up": steps_of(set_up),
        "how_to_play": steps_of(how_to_play),
        "has_house_rules": any(line.get("house_rule") for line in set_up + how_to_play),
        "counters": [(counter, COUNTER_KINDS[counter["type"]]) for counter in found.counters],
        "can_change": found.can_be_changed_by(request.user),
    }
    return render(request, "catalog/activity.html", context)


@require_safe
def skill(request: SignedInRequest, skill_id: UUID) -> HttpResponse:
    found = get_object_or_404(Skill, pk=skill_id)
    context = {"skill": found, "can_change": found.can_be_changed_by(request.user)}
    return render(request, "catalog/skill.html", context)


@edits.in_one_transaction
def write_activity(request: SignedInRequest, entry_id: UUID | None = None) -> HttpResponse:
    found = get_object_or_404(Activity, pk=entry_id) if entry_id else None
    _require_writer(request, found)
    languages = {code: name for code, name in Language.choices if code != Language.ENGLISH}
    form = ActivityForm(request.POST if request.method == "POST" else None, found, languages)
    save = partial(services.save_activity, user=request.user, activity=found)
    return _write(request, form, save, Activity, found)


@edits.in_one_transaction
def write_skill(request: SignedInRequest, entry_id: UUID | None = None) -> HttpResponse:
    found = get_object_or_404(Skill, pk=entry_id) if entry_id else None
    _require_writer(request, found)
    form = SkillForm(request.POST if request.method == "POST" else None, found)
    return _write(
        request, form, partial(services.save_skill, user=request.user, skill=found), Skill, found
    )


def _write(
    request: SignedInRequest,
    form: ActivityForm | SkillForm,
    save: Callable[..., Skill | Activity],
    model: type[Skill | Activity],
    found: Skill | Activity | None,
) -> HttpResponse:
    kind, saved = model._meta.model_name, None
    name = _ask_about_names(request, form) if form.is_bound else ""

    def store() -> Skill | Activity:
        values = dict(form.cleaned_data)
        if name and not values.pop("names_checked", False):
            refusal = _("The whole clinic can read this, and “%s” is a child’s name. Take it out.")
            raise ValidationError(refusal % name)
        return save(**values)

    if not found:
        saved = add_once(
            request,
            form,
            store,
            among=model.objects.in_use(),
            edit_url=lambda earlier, changed: reverse(f"{kind}-edit", args=[earlier.pk]),
        )
    elif edits.is_valid(form):
        try:
            saved = store()
        except ValidationError as error:
            form.add_error(None, error)
    if saved:
        return redirect(cast(Skill | Activity, saved))
    return render(request, f"catalog/{kind}_form.html", {"form": form, "entry": found})


def _ask_about_names(request: SignedInRequest, form: forms.Form) -> str:
    """Returns the surest name of a child of hers. A first or last name gets a box to keep it."""
    texts = (name for name, field in form.fields.items() if isinstance(field, forms.CharField))
    found = OtherChildren.seen_by(request.user).found_in(
        "\n\n".join(form.data.get(name, "") for name in texts), Certainty.WORD
    )
    if not (name := max(found, key=lambda each: each.certainty, default=None)):
        return ""
    if name.certainty < Certainty.FULL_NAME:
        lone = ", ".join(dict.fromkeys(f"“{each.text}”" for each in found))
        form.fields["names_checked"] = forms.BooleanField(
            label=_("Keep %s, which does not mean a child here") % lone, required=False
        )
        form.order_fields(["names_checked"])
    return name.text


@require_POST
def retire(
    request: SignedInRequest, entry_id: UUID, model: type[Skill | Activity], retired: bool
) -> HttpResponse:
    entry = cast(Skill | Activity, get_object_or_404(model, pk=entry_id))
    services.set_retired(user=request.user, entry=entry, retired=retired)
    return redirect(entry)


def _require_writer(request: SignedInRequest, entry: Skill | Activity | None) -> None:
    if entry:
        services.require_author(request.user, entry)
    else:
        require_planner(request.user)
