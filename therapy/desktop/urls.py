from django.urls import path

from therapy.desktop import views

urlpatterns = [path("setup/demo/", views.try_demo, name="try-demo")]
