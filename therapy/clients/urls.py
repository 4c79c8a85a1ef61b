from django.urls import path

from therapy.clients import views

urlpatterns = [
    path("clients/add/", views.add, name="client-add"),
    path("clients/<uuid:client_id>/edit/", views.edit, name="client-edit"),
    path("clients/<uuid:client_id>/archive/", views.archive, {"archived": True}, "client-archive"),
    path("clients/<uuid:client_id>/restore/", views.archive, {"archived": False}, "client-restore"),
]
