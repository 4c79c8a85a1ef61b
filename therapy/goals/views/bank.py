from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.audit import services as audit
from therapy.catalog.models import Activity, Skill
from therapy.clients.queries import client_or_404
from therapy.goals import bank
from therapy.goals.queries import goal_or_404, parent_or_404
from therapy.measures import MEASURES


@require_safe
def browse(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    require_planner(request.user)
    parent = parent_or_404(client, request.GET.get("parent"))
    entries = list(bank.entries_for(request.user).values())
    chosen = request.GET.get("skill", "")
    names = dict(Activity.objects.in_use().values_list("slug", "name"))
    # A built-in skill is retired only where the clinic has its own of that name.
    skills = Skill.objects.in_use() | Skill.objects.exclude(slug__startswith="own-")
    context = {
        "client": client,
        "parent": parent,
        "chosen": chosen,
        "skills": skills.filter(slug__in={slug for entry in entries for slug in entry.skills}),
        "offers": [
            {
                "entry": entry,
                "title": entry.parts_for(client)["title"],
                "sentence": entry.sentence_for(client),
                "measure": MEASURES[entry.measure].label,
                "activities": [names[slug] for slug in entry.activities if slug in names],
            }
            for entry in entries
            if not chosen or chosen in entry.skills
        ],
    }
    audit.record(request.user, "client.view", client.pk, page="goal-bank")
    return render(request, "goals/bank.html", context)


@require_POST
def save(request: SignedInRequest, client_id: UUID, goal_id: UUID) -> HttpResponse:
    goal = goal_or_404(request.user, client_id, goal_id)
    require_planner(request.user)
    bank.save_goal(user=request.user, goal=goal)
    done = _("Saved to your bank, without names, dates or the baseline. Only you see it.")
    messages.success(request, done)
    return redirect(goal)


@require_POST
def remove(request: SignedInRequest, client_id: UUID, entry_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    require_planner(request.user)
    bank.remove_saved(user=request.user, entry_id=entry_id)
    messages.success(request, _("Removed from your bank."))
    return redirect(reverse("goal-bank", args=[client.pk], query=request.GET))
