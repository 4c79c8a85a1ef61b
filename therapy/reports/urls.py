from django.urls import path

from therapy.reports import views

urlpatterns = [
    path("clients/<uuid:client_id>/report/", views.choose, name="report"),
    path("clients/<uuid:client_id>/report.pdf", views.pdf, name="report-pdf"),
]
