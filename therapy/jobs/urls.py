from django.urls import path

from therapy.jobs import views

urlpatterns = [
    path("jobs/", views.recent, name="jobs"),
    path("jobs/<uuid:job_id>/", views.detail, name="job"),
    path("jobs/<uuid:job_id>/cancel/", views.cancel, name="job-cancel"),
    # It ends in the file's own name, by which the installed app knows a download.
    path("jobs/<uuid:job_id>/file/<str:name>", views.download, name="job-file"),
]
