from django.urls import path

from therapy.elsewhere.views import entering, formats, logs

urlpatterns = [
    path("elsewhere/", entering.to_enter, name="to-enter"),
    path("elsewhere/visits/<uuid:participant_id>/", entering.tick_visit, name="visit-entered"),
    path("elsewhere/reports/<uuid:version_id>/", entering.statements, name="statements"),
    path("elsewhere/many/", entering.tick_many, name="entered-many"),
    path("elsewhere/undo/", entering.undo, name="entered-undo"),
    path("elsewhere/columns/", formats.columns, name="district-columns"),
    path("elsewhere/words/", formats.judgements, name="district-words"),
    path("clients/<uuid:client_id>/copied/", entering.copied, name="copied"),
    path("services/", logs.choose, name="services"),
]
