from django.urls import path

from therapy.endings import views

urlpatterns = [
    path("clients/<uuid:client_id>/discharge/", views.discharge, name="client-discharge"),
    path("clients/<uuid:client_id>/restore/", views.restore, name="client-restore"),
    path("clients/new-year/", views.new_year, name="school-year"),
]
