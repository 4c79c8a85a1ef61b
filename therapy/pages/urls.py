from django.urls import path

from therapy.pages import (
    account,
    caseload,
    child,
    clinic,
    goal,
    new_session,
    session_screen,
    sign_in,
    today,
)

urlpatterns = [
    path("", today.today, name="today"),
    path("healthz", sign_in.health, name="health"),
    path("setup/", sign_in.first_run, name="first-run"),
    path("accounts/login/", sign_in.SignIn.as_view(), name="login"),
    path("accounts/logout/", sign_in.sign_out, name="logout"),
    path("accounts/me/", account.account, name="account"),
    path("clinic/", clinic.overview, name="clinic"),
    path("clinic/settings/", clinic.settings, name="clinic-settings"),
    path("clinic/users/add/", clinic.add_user, name="user-add"),
    path("clinic/users/<uuid:user_id>/", clinic.user_caseload, name="user-caseload"),
    path("clients/", caseload.caseload, name="caseload"),
    path("clients/<uuid:client_id>/", child.child, name="client"),
    path("clients/<uuid:client_id>/sessions/", child.visits, name="client-visits"),
    path("clients/<uuid:client_id>/missed/", new_session.missed, name="absence-add"),
    path("visits/<uuid:participant_id>/remove/", new_session.remove_missed, name="absence-remove"),
    path("sessions/new/", new_session.group, name="session-new"),
    path("sessions/earlier/", new_session.earlier, name="session-earlier"),
    path("sessions/<uuid:session_id>/", session_screen.shell, name="session"),
    path("sessions/<uuid:session_id>/state/", session_screen.state, name="session-state"),
    path("clients/<uuid:client_id>/goals/<uuid:goal_id>/", goal.goal_page, name="goal"),
    path(
        "clients/<uuid:client_id>/goals/<uuid:goal_id>/baseline/",
        goal.mark_baseline,
        name="goal-baseline",
    ),
]
