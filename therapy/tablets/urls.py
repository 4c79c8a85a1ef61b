from django.urls import path

from therapy.tablets import views

urlpatterns = [
    path("tablet/", views.set_up, name="tablet"),
    path("tablet/for-it/", views.for_it, name="tablet-it"),
    path("tablet/deftdeck-authority.crt", views.authority_file, name="tablet-authority"),
]
