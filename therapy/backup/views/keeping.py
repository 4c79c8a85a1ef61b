"""The admin's pages for the second place, the recovery sheet and downloading a backup."""

import tempfile
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods

from therapy.accounts.access import SignedInRequest, require_admin
from therapy.accounts.forms import ConfirmedForm
from therapy.accounts.views.account import is_confirmed
from therapy.audit import services as audit
from therapy.backup import automatic, erased, places, policy, services
from therapy.backup.errors import BackupError
from therapy.backup.forms import PlaceForm
from therapy.backup.models import BackupStatus
from therapy.erasure.services import erase_again
from therapy.jobs import files
from therapy.jobs import services as jobs
from therapy.jobs.models import Job


@require_http_methods(["GET", "HEAD", "POST"])
def place(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    if request.clinic.is_demo:  # whoever tries it must not write to the server's drives
        messages.info(request, _("The demo keeps no second copy of its fictional records."))
        return redirect("clinic")
    if not policy.dailies_kept():
        messages.info(request, _("Whoever looks after the server has turned backups off."))
        return redirect("clinic")
    form = PlaceForm(request.POST if request.method == "POST" else None)
    if is_confirmed(request, form):
        job = jobs.start(
            user=request.user,
            work=make_first_copy,
            arguments={"drive": str(form.place), "erased_again": _erase_again(form.place)},
            title=_("First copy in the second place"),
            back_url=request.path,
        )
        return redirect(job)
    return render(request, "backup/place.html", {"form": form, "status": BackupStatus.load()})


def _erase_again(drive: Path) -> int:
    """A restore that was made away from her second place could not read the list there."""
    listed: set[UUID] = set()
    if key := BackupStatus.load().recovery_key:
        with suppress(OSError):  # the first copy will say what is wrong
            listed.update(erased.read(places.folder_in(drive, key)))
    return erase_again(listed)


def make_first_copy(job: Job, *, drive: str, erased_again: int) -> None:
    try:
        automatic.choose_second_place(user=job.user, drive=Path(drive))
    except BackupError as error:
        raise ValidationError(_("No copy was made: %(cause)s.") % {"cause": error}) from error
    job.message = _("An encrypted copy is now in the second place.")
    if erased_again:
        job.message += " " + ngettext(
            "Your restore had brought back %(count)d erased child, now erased again.",
            "Your restore had brought back %(count)d erased children, now erased again.",
            erased_again,
        ) % {"count": erased_again}
    job.next_url = reverse("today" if BackupStatus.load().is_sheet_kept else "backup-sheet")


@require_http_methods(["GET", "HEAD", "POST"])
def sheet(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    return _sheet(request, then="today")


def _sheet(request: SignedInRequest, then: str) -> HttpResponse:
    status = BackupStatus.load()
    if "kept" in request.POST and status.recovery_key:
        services.update_status(is_sheet_kept=True)
        return redirect(then)
    form = ConfirmedForm(request.POST if request.method == "POST" else None)
    # Her password made the key. Once the sheet is put away, seeing it takes the password again.
    is_waiting = status.recovery_key and not status.is_sheet_kept
    if not (is_waiting or is_confirmed(request, form)):
        return render(request, "backup/ask_for_sheet.html", {"form": form})
    key = services.recovery_key()
    audit.record(request.user, "backup.sheet")
    context = {"key": key, "folder": places.folder_name(key)}
    return render(request, "backup/sheet.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def download(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    if not BackupStatus.load().is_sheet_kept:  # nobody could open the file
        return _sheet(request, then="backup-download")
    form = ConfirmedForm(request.POST if request.method == "POST" else None)
    if is_confirmed(request, form):
        job = jobs.start(
            user=request.user,
            work=make_download,
            arguments={},
            title=_("Backup to download"),
            back_url=request.path,
        )
        return redirect(job)
    return render(request, "backup/download.html", {"form": form})


def make_download(job: Job) -> None:
    with tempfile.TemporaryFile() as file:
        services.write_for_download(user=job.user, file=file)
        name = f"deftdeck-{timezone.localdate()}.backup.age"
        files.keep(job, file, name=name, children=(), when_sent=note_download)


def note_download(job: Job) -> None:
    services.note_download(user=job.user, made_at=job.at, size=job.file_size)
