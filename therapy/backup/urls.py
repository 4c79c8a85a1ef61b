from django.urls import path

from therapy.backup.views import keeping, restore

urlpatterns = [
    path("clinic/backup/", keeping.download, name="backup-download"),
    path("clinic/backup/place/", keeping.place, name="backup-place"),
    path("clinic/backup/sheet/", keeping.sheet, name="backup-sheet"),
    path("setup/restore/", restore.restore, name="backup-restore"),
]
