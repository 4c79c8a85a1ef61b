from django.urls import path

from therapy.exchange import views

urlpatterns = [
    path("clients/import/", views.import_roster, name="roster-import"),
    path("clients/import/template.csv", views.roster_template, name="roster-template"),
]
