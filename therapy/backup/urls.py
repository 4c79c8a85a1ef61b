from django.urls import path

from therapy.backup import views

urlpatterns = [path("clinic/backup/", views.download, name="backup-download")]
