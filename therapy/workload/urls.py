from django.urls import path

from therapy.workload import views

urlpatterns = [
    path("workload/", views.summary, name="workload"),
    path("workload/new/", views.add, name="time-add"),
    path("workload/consult/", views.choose_child, name="consult-choose"),
    path("workload/<uuid:time_id>/", views.edit, name="time-edit"),
    path("workload/<uuid:time_id>/remove/", views.remove, name="time-remove"),
    path("clients/<uuid:client_id>/time/", views.add, name="child-time-add"),
    path("clients/<uuid:client_id>/consult/", views.consult, name="consult-add"),
]
