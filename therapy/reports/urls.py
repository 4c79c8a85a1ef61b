from django.urls import include, path

from therapy.reports import views

urlpatterns = [
    path("", include("therapy.reports.paper.urls")),
    path("", include("therapy.reports.week.urls")),
    path("clients/<uuid:client_id>/report/", views.choose, name="report"),
    path("clients/<uuid:client_id>/report.pdf", views.pdf, name="report-pdf"),
    path("clients/<uuid:client_id>/report/page/", views.page, name="report-page"),
    path("clients/<uuid:client_id>/report/sessions/", views.sessions, name="report-sessions"),
]
