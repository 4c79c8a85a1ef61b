from django.urls import path

from therapy.exchange import views

urlpatterns = [
    path("clients/import/", views.choose_roster, name="roster-import"),
]
