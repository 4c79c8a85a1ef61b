"""The admin's pages for the second place, the recovery sheet and downloading a backup."""

import tempfile
from contextlib import ExitStack

from django.conf import settings
from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from therapy.accounts.access import SignedInRequest, require_admin
from therapy.audit import services as audit
from therapy.backup import automatic, places, policy, services
from therapy.backup.errors import BackupError
from therapy.backup.forms import PasswordForm, PlaceForm
from therapy.backup.models import BackupStatus


@require_http_methods(["GET", "HEAD", "POST"])
def place(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    if request.clinic.is_demo:  # whoever tries it must not write to the server's drives
        messages.info(request, _("The demo keeps no second copy of its fictional records."))
        return redirect("clinic")
    if not policy.dailies_kept():
        messages.info(request, _("Whoever looks after the server has turned backups off."))
        return redirect("clinic")
    form = PlaceForm(request.user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            automatic.choose_second_place(user=request.user, drive=form.place)
        except BackupError as error:
            form.add_error(None, _("No copy was made: %(cause)s.") % {"cause": error})
        else:
            messages.success(request, _("An encrypted copy is now in the second place."))
            return redirect("today" if BackupStatus.load().is_sheet_kept else "backup-sheet")
    return render(request, "backup/place.html", {"form": form, "status": BackupStatus.load()})


@require_http_methods(["GET", "HEAD", "POST"])
def sheet(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    return _sheet(request, then="today")


def _sheet(request: SignedInRequest, then: str) -> HttpResponse:
    status = BackupStatus.load()
    if "kept" in request.POST and status.recovery_key:
        services.update_status(is_sheet_kept=True)
        return redirect(then)
    form = PasswordForm(request.user, request.POST if request.method == "POST" else None)
    # Her password made the key. Once the sheet is put away, seeing it takes the password again.
    is_waiting = status.recovery_key and not status.is_sheet_kept
    if not (is_waiting or form.is_valid()):
        return render(request, "backup/ask_for_sheet.html", {"form": form})
    key = services.recovery_key()
    audit.record(request.user, "backup.sheet")
    context = {"key": key, "folder": places.folder_name(key)}
    return render(request, "backup/sheet.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def download(request: SignedInRequest) -> HttpResponseBase:
    require_admin(request.user)
    if not BackupStatus.load().is_sheet_kept:  # nobody could open the file
        return _sheet(request, then="backup-download")
    form = PasswordForm(request.user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return _file(request)
        except BackupError as error:
            form.add_error(None, _("Nothing was downloaded: %(cause)s.") % {"cause": error})
    return render(request, "backup/download.html", {"form": form})


def _file(request: SignedInRequest) -> FileResponse:
    """Made whole before any of it is sent, so that a failure is a message and not half a file."""
    with ExitStack() as stack:
        with services.explained("cannot make the backup"):
            file = stack.enter_context(tempfile.TemporaryFile(dir=settings.DATA_DIR))
            services.download_backup(user=request.user, file=file)
        stack.pop_all()  # the response closes it
    file.seek(0)
    name = f"deftdeck-{request.clinic.today()}.backup.age"
    response = FileResponse(
        file, as_attachment=True, filename=name, content_type="application/octet-stream"
    )
    response.block_size = 256 * 1024
    response["Content-Encoding"] = "identity"  # it is compressed already
    return response
