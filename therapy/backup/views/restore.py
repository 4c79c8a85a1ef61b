"""Restoring a backup from the first page, while there are no users."""

from contextlib import ExitStack
from pathlib import Path

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from therapy import files
from therapy.accounts.models import User
from therapy.audit.models import AuditEvent
from therapy.backup import first_restore, places, recovery, services
from therapy.backup.errors import BackupError, WrongPassphrase
from therapy.backup.forms import LookForm, RestoreForm, SetUpCodeForm
from therapy.clients.models import Client


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def restore(request: HttpRequest) -> HttpResponse:
    if User.objects.exists():
        return redirect("login")
    posted = request.POST if request.method == "POST" else None
    if not first_restore.is_allowed(request):
        # A step of its own: the next page lists the server's files, and takes a large upload.
        code_form = SetUpCodeForm(posted)
        if not code_form.is_valid():
            return render(request, "backup/restore.html", {"form": code_form})
        first_restore.allow(request)
        return redirect("backup-restore")
    look = LookForm(request.GET)
    copies = first_restore.backups_found(look.cleaned_data["folder"] if look.is_valid() else None)
    form = RestoreForm(copies, posted, request.FILES or None)
    if form.is_valid():
        folders = {each.path.parent for each in copies}
        try:
            _restore(form, beside=folders)
        except WrongPassphrase:
            form.add_error("key", _wrong(form, folders))
        except BackupError as error:
            if User.objects.exists():  # she tapped twice, and the first restore has finished
                return redirect("login")
            form.add_error(None, _("Nothing was restored: %(cause)s.") % {"cause": error})
        else:
            request.session.flush()  # its row went with the empty database
            return render(request, "backup/restored.html", _outcome())
    return render(request, "backup/restore.html", {"form": form, "look": look, "copies": copies})


def _restore(form: RestoreForm, beside: set[Path]) -> None:
    with ExitStack() as stack:
        if upload := form.cleaned_data["file"]:
            with services.explained("cannot store the file"):
                path = stack.enter_context(files.draft_in(settings.DATA_DIR))
                with path.open("wb") as file:
                    file.writelines(upload.chunks())
        else:
            path = Path(form.cleaned_data["found"])
        first_restore.restore(path=path, passphrase=form.cleaned_data["key"], beside=beside)


def _wrong(form: RestoreForm, folders: set[Path]) -> str:
    typed = form.cleaned_data["key"]
    if key := recovery.as_printed(typed):
        if (name := places.folder_name(key)) in {folder.name for folder in folders}:
            message = _("That key does not open this backup. Choose one in the folder %(name)s.")
            return message % {"name": name}
        return _("That key does not open this backup. Check each group against the sheet.")
    message = _(
        "That does not open this backup. A recovery key has %(length)d letters and digits, and "
        "you typed %(typed)d. A passphrase must be typed exactly."
    )
    return message % {"length": recovery.LENGTH, "typed": len(recovery.characters_of(typed))}


def _outcome() -> dict[str, int]:
    restored = AuditEvent.objects.filter(action="backup.restore").latest("sequence")
    erased = AuditEvent.objects.filter(action="client.erase", sequence__gt=restored.sequence)
    return {"children": Client.objects.count(), "left_out": erased.count()}
