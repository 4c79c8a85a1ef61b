from django.urls import path

from therapy.catalog import views
from therapy.catalog.models import Activity, Skill

urlpatterns = [
    path("activities/", views.catalog, name="catalog"),
    path("activities/add/", views.write_activity, name="activity-add"),
    path("activities/<uuid:activity_id>/", views.activity, name="activity"),
    path("activities/<uuid:entry_id>/edit/", views.write_activity, name="activity-edit"),
    path("skills/add/", views.write_skill, name="skill-add"),
    path("skills/<uuid:skill_id>/", views.skill, name="skill"),
    path("skills/<uuid:entry_id>/edit/", views.write_skill, name="skill-edit"),
    *(
        path(
            f"{folder}/<uuid:entry_id>/{verb}/",
            views.retire,
            {"model": model, "retired": verb == "retire"},
            name=f"{model._meta.model_name}-{verb}",
        )
        for folder, model in (("activities", Activity), ("skills", Skill))
        for verb in ("retire", "restore")
    ),
]
