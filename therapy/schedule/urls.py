from django.urls import path

from therapy.schedule.views import mandates, minutes

urlpatterns = [
    path("minutes/", minutes.for_caseload, name="minutes"),
    path("clients/<uuid:client_id>/mandates/", minutes.for_child, name="mandates"),
    path("clients/<uuid:client_id>/mandates/add/", mandates.add, name="mandate-add"),
    path("mandates/<uuid:mandate_id>/", mandates.edit, name="mandate-edit"),
    path("mandates/<uuid:mandate_id>/end/", mandates.end, name="mandate-end"),
    path("mandates/<uuid:mandate_id>/remove/", mandates.remove, name="mandate-remove"),
]
