from django.urls import path

from therapy.pages import account, caseload, clinic, goal, sign_in

urlpatterns = [
    path("", caseload.caseload, name="today"),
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
    path("clients/<uuid:client_id>/", caseload.caseload, name="client"),
    path("sessions/<uuid:session_id>/", caseload.caseload, name="session"),
    path("clients/<uuid:client_id>/goals/<uuid:goal_id>/", goal.goal_page, name="goal"),
]
