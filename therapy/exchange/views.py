from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.audit import services as audit
from therapy.exchange.dates import DateOrder, OrderUnknown
from therapy.exchange.decoding import MAX_BYTES
from therapy.exchange.forms import RosterFileForm
from therapy.exchange.problems import BadFile
from therapy.exchange.roster import services
from therapy.exchange.roster.plan import plan_import
from therapy.exchange.roster.preview import describe
from therapy.exchange.roster.sealing import seal, unseal
from therapy.exchange.roster.sheet import Sheet, read_sheet

ORDERS: dict[str, DateOrder] = {"mdy": "mdy", "dmy": "dmy"}
_PROBLEMS_SHOWN = 1_000
_TEMPLATE = (
    "\ufeffStudent ID,First name,Last name,Birth date,Preferred name,Pronouns,"
    "School,Grade,Teacher,Diagnosis,Precautions,Dominant hand\r\n"
)


def import_roster(request: SignedInRequest) -> HttpResponse:
    """One address for every step, so that Back and Reload never meet a dead end."""
    require_planner(request.user)
    form = RosterFileForm()
    try:
        if "sheet" in request.POST:
            return _continue(request, unseal(request.POST["sheet"], request.user))
        if request.method == "POST":
            form = RosterFileForm(request.POST, request.FILES)
        if form.is_valid():
            return _preview(request, read_sheet(form.cleaned_data["file"].read(MAX_BYTES + 1)))
    except BadFile as error:
        context = {"form": RosterFileForm(), **problems_context(error)}
        return render(request, "exchange/choose.html", context)
    return render(request, "exchange/choose.html", {"form": form})


@require_safe
def roster_template(request: SignedInRequest) -> HttpResponse:
    require_planner(request.user)
    headers = {"Content-Disposition": 'attachment; filename="roster-template.csv"'}
    return HttpResponse(_TEMPLATE, content_type="text/csv; charset=utf-8", headers=headers)


def problems_context(error: BadFile) -> dict[str, object]:
    return {
        "problems": error.problems[:_PROBLEMS_SHOWN],
        "more_problems": len(error.problems[_PROBLEMS_SHOWN:]),
    }


def _continue(request: SignedInRequest, sheet: Sheet) -> HttpResponse:
    order = ORDERS.get(request.POST.get("date_order", ""))
    if "previewed" not in request.POST:
        return _preview(request, sheet, order)
    try:
        plan = services.import_roster(
            user=request.user,
            sheet=sheet,
            therapist=request.user,
            order=order,
            previewed=request.POST["previewed"],
        )
    except (services.PlanChanged, OrderUnknown):
        messages.warning(
            request, _("Not imported yet: the records changed after your preview. Check it again.")
        )
        return _preview(request, sheet, order)
    counts = {
        "added": len(plan.added),
        "changed": len(plan.changed),
        "unchanged": len(plan.unchanged),
        "skipped": len(plan.skipped),
    }
    text = _(
        "Roster imported: %(added)d added, %(changed)d changed, "
        "%(unchanged)d unchanged, %(skipped)d skipped."
    )
    messages.success(request, text % counts)
    return redirect("caseload")


def _preview(
    request: SignedInRequest, sheet: Sheet, order: DateOrder | None = None
) -> HttpResponse:
    sealed = seal(sheet, request.user)
    try:
        plan = plan_import(sheet, user=request.user, order=order)
    except OrderUnknown as question:
        return render(request, "exchange/date_order.html", {"sheet": sealed, "question": question})
    with transaction.atomic():
        for found in plan.changed + plan.unchanged:
            audit.record(request.user, "client.view", found.client.pk, page="roster-import")
    context = describe(sheet, plan) | {"sheet": sealed, "date_order": order or ""}
    return render(request, "exchange/preview.html", context)
