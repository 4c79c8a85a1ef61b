"""The page that undoes an import."""

from uuid import UUID

from django.db.models import Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.imports import history
from therapy.imports.models import Import
from therapy.imports.views import pages
from therapy.imports.views.pages import Done, Page
from therapy.jobs.models import Job

_KEPT_SHOWN = 200
# About 6,000 results. Past it, the check and the undoing are jobs.
_QUICK_WEIGHT = 20_000


@require_http_methods(["GET", "HEAD", "POST"])
def undo_import(request: SignedInRequest, import_id: UUID) -> HttpResponse:
    source = get_object_or_404(history.imports_of(request.user), pk=import_id)
    require_planner(request.user)
    is_post = request.method == "POST"
    dry_run = not is_post or "check" in request.POST
    if not is_post and "job" in request.GET:
        return pages.send_kept(request)
    if source.children.aggregate(all=Sum("weight", default=0))["all"] <= _QUICK_WEIGHT:
        return pages.send(request, _outcome(request.user, source, dry_run=dry_run))
    if not is_post:
        return pages.send(request, Page("imports/undo.html", _about(source)))
    title = _("Check before undoing an import") if dry_run else _("Undo an import")
    return pages.start(
        request, work, title, f"{source.pk} {dry_run}", pk=source.pk, dry_run=dry_run
    )


def work(job: Job, *, pk: str, dry_run: bool) -> None:
    require_planner(job.user)
    source = history.imports_of(job.user).get(pk=pk)
    pages.keep(job, _outcome(job.user, source, dry_run=dry_run))


def _outcome(user: User, source: Import, *, dry_run: bool) -> Page | Done:
    plan = history.undo_import(user=user, source=source, dry_run=dry_run)
    is_done = bool(plan.steps) and not dry_run
    if is_done and not (plan.kept or plan.out_of_reach):
        return Done(_("The import was undone."))
    hers = set(Client.objects.visible_to(user).values_list("pk", flat=True))
    # An admin undoes for children who are in nobody's care, but does not see who they are.
    kept = [(client, reason) for client, reason in plan.kept[:_KEPT_SHOWN] if client.pk in hers]
    if shown := {client.pk for client, _reason in kept}:
        audit.record_list(user, "client.list", shown, page="import-undo")
    more = {"kept": kept, "more_kept": len(plan.kept) - len(kept), "is_done": is_done}
    return Page("imports/undo.html", _about(source) | {"plan": plan} | more, shown)


def _about(source: Import) -> dict[str, object]:
    return {"source": source, "summary": history.summary(source), "back": f"{source.kind}-import"}
