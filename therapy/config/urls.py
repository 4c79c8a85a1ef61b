from django.urls import include, path

# Patterns are tried in order, so the two busiest come first.
_FEATURES = (
    "sync",
    "play",
    "today",
    "sessions",
    "accounts",
    "clients",
    "goals",
    "reviews",
    "endings",
    "offline",
    "audit",
    "backup",
    "tablets",
    "desktop",
    "reports",
    "reports.paper",
    "exports",
    "elsewhere",
    "imports",
    "jobs",
    "notes",
    "schedule",
    "catalog",
    "workload",
)

urlpatterns = [path("", include(f"therapy.{feature}.urls")) for feature in _FEATURES]

handler400 = "therapy.config.errors.bad_request"
handler403 = "therapy.config.errors.forbidden"
handler404 = "therapy.config.errors.not_found"
handler500 = "therapy.config.errors.server_error"
