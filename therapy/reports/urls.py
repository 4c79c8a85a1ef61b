from django.urls import path

from therapy.reports import views
from therapy.reports.week.views import downloads, periods, versions, writing

_CHILD, _PERIOD = "clients/<uuid:client_id>/report/", "reports/periods/<uuid:period_id>/"

urlpatterns = [
    path(_CHILD, views.choose, name="report"),
    path("clients/<uuid:client_id>/report.pdf", views.pdf, name="report-pdf"),
    path("clients/<uuid:client_id>/report/page/", views.page, name="report-page"),
    path("clients/<uuid:client_id>/report/sessions/", views.sessions, name="report-sessions"),
    path("reports/", periods.home, name="reports"),
    path("reports/periods/add/", periods.edit, name="report-period-add"),
    path(_PERIOD, periods.period, name="report-period"),
    path(f"{_PERIOD}edit/", periods.edit, name="report-period-edit"),
    path(f"{_PERIOD}remove/", periods.remove, name="report-period-remove"),
    path(f"{_PERIOD}print/", downloads.finalized, name="report-period-print"),
    path(f"{_PERIOD}proof/", downloads.proofs, name="report-proof-all"),
    path(f"{_PERIOD}finalize/", periods.finalize_all, name="report-finalize-all"),
    path(f"{_PERIOD}finalize/<uuid:client_id>/", periods.finalize_one, name="report-finalize-one"),
    path(f"{_CHILD}write/", writing.write, name="report-write"),
    path(f"{_CHILD}preview/", writing.preview, name="report-preview"),
    path(f"{_CHILD}preview.pdf", writing.preview_pdf, name="report-preview-pdf"),
    path("reports/<uuid:version_id>/", versions.version, name="report-version"),
    path("reports/<uuid:version_id>/withdraw/", versions.withdraw, name="report-withdraw"),
    path("reports/<uuid:version_id>/confirm/", versions.confirm, name="report-confirm"),
    path("reports/<uuid:version_id>.pdf", downloads.version_pdf, name="report-version-pdf"),
]
