from django.urls import path

from therapy.exchange import views
from therapy.exchange.results import views as results

urlpatterns = [
    path("clients/import/", views.import_roster, name="roster-import"),
    path("clients/import/template.csv", views.roster_template, name="roster-template"),
    path("results/import/", results.import_results, name="results-import"),
    path("results/import/template.csv", results.results_template, name="results-template"),
    path("sessions/<uuid:session_id>/imported/", results.imported_session, name="session-imported"),
]
