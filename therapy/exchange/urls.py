from django.urls import path

from therapy.exchange.browser.waiting import import_progress
from therapy.exchange.history.views import undo_import
from therapy.exchange.results import views as results
from therapy.exchange.roster import views

urlpatterns = [
    path("clients/import/", views.import_roster, name="roster-import"),
    path("clients/import/template.csv", views.roster_template, name="roster-template"),
    path("imports/<uuid:import_id>/undo/", undo_import, name="import-undo"),
    path("imports/progress/<uuid:progress_id>/", import_progress, name="import-progress"),
    path("results/import/", results.import_results, name="results-import"),
    path("results/import/template.csv", results.results_template, name="results-template"),
    path("sessions/<uuid:session_id>/imported/", results.imported_session, name="session-imported"),
]
