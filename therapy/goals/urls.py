from django.urls import path

from therapy.goals import views

urlpatterns = [path("clients/<uuid:client_id>/goals/add/", views.add, name="goal-add")]
