"""Building a goal by hand or from the bank, editing one, and deleting one."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.queries import client_or_404
from therapy.goals import bank, editing, services
from therapy.goals.forms import EditGoalForm, GoalForm
from therapy.goals.models import Criterion, Goal, GoalState
from therapy.goals.queries import goal_or_404, parent_or_404
from therapy.goals.rows import saved_rows
from therapy.goals.term_forms import initial_from
from therapy.saving import edits
from therapy.saving.additions import add_once


def add(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    """`?parent=` makes it an objective, and `?bank=` fills it from the bank."""
    client = client_or_404(request.user, client_id)
    require_planner(request.user)
    parent = parent_or_404(client, request.GET.get("parent"))
    data = request.POST if request.method == "POST" else None
    initial = _starting_values(request, client, parent)
    form = GoalForm(data, client, request.clinic.today(), initial)
    if data is not None and request.htmx:
        return preview(request, form)
    if add_once(
        request,
        form,
        lambda: _add(request, client, parent, form),
        among=client.goals.filter(parent=parent, state=GoalState.ACTIVE),
        describe=lambda earlier: earlier.title,
        edit_url=_correction_url,
    ):
        return redirect(parent or client)
    audit.record(request.user, "client.view", client.pk, page="goal-add")
    context: dict[str, Any] = {"form": form, "client": client, "parent": parent}
    context["saved_rows"] = saved_rows(request.user, client)
    return render(request, "goals/builder.html", context)


@edits.in_one_transaction
def edit(request: SignedInRequest, client_id: UUID, goal_id: UUID) -> HttpResponse:
    """`?version=` fixes a mistake in an earlier version."""
    goal = goal_or_404(request.user, client_id, goal_id)
    require_planner(request.user)
    data = request.POST if request.method == "POST" else None
    wanted = request.GET.get("version")
    version = (
        next((e for e in goal.criteria.all() if str(e.pk) == wanted), None) if wanted else None
    )
    if wanted and not version:
        raise Http404
    form = EditGoalForm(data, goal, request.clinic.today(), version)
    if data is not None and request.htmx:
        return preview(request, form)
    if edits.is_valid(form, as_typed=["kind", "changes_on", "overrule"]):
        on = form.cleaned_data["changes_on"]
        try:
            editing.edit_goal(user=request.user, goal=goal, on=on, **form.to_store)
        except ValidationError as refusal:
            form.add_error(None, ValidationError(refusal.messages))
            goal.refresh_from_db()
        else:
            messages.success(request, _("Saved."))
            return redirect(goal)
    audit.record(request.user, "goal.view", client_id, goal=goal.pk, page="edit")
    context: dict[str, Any] = {"form": form, "client": goal.client, "goal": goal}
    context["can_delete"] = not form.is_earlier and editing.can_delete(goal)
    context["saved_rows"] = saved_rows(request.user, goal.client)
    return render(request, "goals/builder.html", context)


@require_POST
def delete(request: SignedInRequest, client_id: UUID, goal_id: UUID) -> HttpResponse:
    goal = goal_or_404(request.user, client_id, goal_id)
    require_planner(request.user)
    try:
        editing.delete_goal(user=request.user, goal=goal)
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))
        return redirect(goal)
    messages.success(request, _("Deleted “%(title)s”.") % {"title": goal.title})
    return redirect(goal.parent or goal.client)


def preview(request: SignedInRequest, form: GoalForm) -> HttpResponse:
    audit.record_unless_recent(request.user, "client.view", form.client.pk, page="goal-sentence")
    # The terms are drawn afresh when the words change, and the sentence when anything does.
    is_terms = request.htmx.target == "terms"
    template = "goals/builder.html#terms" if is_terms else "goals/sentence.html"
    return render(request, template, {"form": form})


def _starting_values(
    request: SignedInRequest, client: Client, parent: Goal | None
) -> dict[str, Any]:
    initial: dict[str, Any] = {}
    if parent:
        initial = {"skills": list(parent.skills.all()), "source": parent.source}
    # Only when opening the page: an entry removed since must not cost her what she typed.
    if request.method != "POST" and (key := request.GET.get("bank")):
        if not (entry := bank.entries_for(request.user).get(key)):
            raise Http404
        initial = initial_from(entry.fields_for(client) | entry.terms)
    return initial


def _add(request: SignedInRequest, client: Client, parent: Goal | None, form: GoalForm) -> Goal:
    fields = form.to_store
    terms = {name: fields.pop(name) for name in Criterion.VALUES}
    written = {name: fields[name] for name in ("title", "sentence", "measure", "source")}
    # A colleague may have taken the same one from the bank.
    if client.goals.filter(parent=parent, state=GoalState.ACTIVE, **written).exists():
        raise ValidationError(_("“%(title)s” is already a goal.") % written)
    goal = services.add_goal(
        user=request.user, client=client, parent=parent, criterion=terms, **fields
    )
    messages.success(request, _("Added “%(title)s”.") % {"title": goal.title})
    return goal


def _correction_url(goal: Goal, changed: set[str]) -> str | None:
    if changed & {"direction", *services.FIXED_FIELDS} and goal.results.exists():
        return None
    return reverse("goal-edit", args=[goal.client_id, goal.pk])
