from django.urls import path

from therapy.imports.views import goals, results, roster, undo

urlpatterns = [
    path("clients/import/", roster.RosterImport.view, name="roster-import"),
    path("clients/import/template.csv", roster.roster_template, name="roster-template"),
    path("goals/import/", goals.GoalsImport.view, name="goals-import"),
    path("imports/<uuid:import_id>/undo/", undo.undo_import, name="import-undo"),
    path("results/import/", results.ResultsImport.view, name="results-import"),
    path("results/import/template.csv", results.results_template, name="results-template"),
    path("sessions/<uuid:session_id>/imported/", results.imported_session, name="session-imported"),
]
