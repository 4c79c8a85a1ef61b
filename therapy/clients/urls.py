from django.urls import path

from therapy.clients.models import ReviewKind
from therapy.clients.views import care_teams, caseload, child, editing

urlpatterns = [
    path("clients/add/", editing.add, name="client-add"),
    path("clients/<uuid:client_id>/edit/", editing.edit, name="client-edit"),
    *(
        path(f"clients/<uuid:client_id>/{kind}/", editing.review, {"kind": kind}, f"client-{kind}")
        for kind in ReviewKind
    ),
    path("clinic/users/<uuid:user_id>/children/", care_teams.caseload, name="user-caseload"),
    path("clinic/users/<uuid:user_id>/handover/", care_teams.handover, name="user-handover"),
    path("clinic/users/<uuid:user_id>/end-cover/", care_teams.stop_cover, name="user-end-cover"),
    path("clients/", caseload.caseload, name="caseload"),
    path("clients/<uuid:client_id>/", child.child, name="client"),
    path("clients/<uuid:client_id>/sessions/", child.visits, name="client-visits"),
]
