from django.urls import include, path

urlpatterns = [
    # First, since they are asked for most and each is tried in turn.
    path("", include("therapy.sync.urls")),
    path("", include("therapy.play.urls")),
    path("", include("therapy.pages.urls")),
    path("", include("therapy.pages.offline.urls")),
    path("", include("therapy.oversight.urls")),
    path("", include("therapy.backup.urls")),
    path("", include("therapy.tablets.urls")),
    path("", include("therapy.reports.urls")),
    path("", include("therapy.exchange.export.urls")),
    path("", include("therapy.exchange.results.urls")),
    path("", include("therapy.exchange.urls")),
    path("", include("therapy.notes.urls")),
    path("", include("therapy.schedule.urls")),
    path("", include("therapy.goals.urls")),
    path("", include("therapy.clients.urls")),
    path("", include("therapy.catalog.urls")),
]

handler400 = "therapy.pages.errors.bad_request"
handler403 = "therapy.pages.errors.forbidden"
handler404 = "therapy.pages.errors.not_found"
handler500 = "therapy.pages.errors.server_error"
