from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from therapy.catalog.models import Activity, Skill


@require_safe
def catalog(request: HttpRequest) -> HttpResponse:
    context = {"activities": Activity.objects.all(), "skills": Skill.objects.all()}
    return render(request, "catalog/catalog.html", context)


@require_safe
def activity(request: HttpRequest, activity_id: UUID) -> HttpResponse:
    context = {"activity": get_object_or_404(Activity, pk=activity_id)}
    return render(request, "catalog/activity.html", context)


@require_safe
def skill(request: HttpRequest, skill_id: UUID) -> HttpResponse:
    return render(request, "catalog/skill.html", {"skill": get_object_or_404(Skill, pk=skill_id)})
