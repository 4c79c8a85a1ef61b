from django.urls import path

from therapy.audit.views import children, trail

urlpatterns = [
    path("clinic/audit/", trail.trail, name="audit"),
    path("clinic/audit/export/", trail.export, name="audit-export"),
    path("clinic/audit/check/", trail.check, name="audit-check"),
    path("clinic/audit/check/<uuid:job_id>/", trail.checked, name="audit-checked"),
    path("clinic/audit/children/", children.find, name="audit-children"),
    path("clinic/audit/children/<uuid:child_id>/", children.viewers, name="audit-child"),
    path("clinic/audit/children/<uuid:child_id>/erase/", children.erase, name="child-erase"),
]
