from django.urls import path

from therapy.catalog import views

urlpatterns = [
    path("activities/", views.catalog, name="catalog"),
    path("activities/<uuid:activity_id>/", views.activity, name="activity"),
    path("skills/<uuid:skill_id>/", views.skill, name="skill"),
]
