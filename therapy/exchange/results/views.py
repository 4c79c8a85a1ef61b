from uuid import UUID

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
from therapy.exchange.forms import ResultsFileForm
from therapy.exchange.problems import BadFile
from therapy.exchange.results import services
from therapy.exchange.results.plan import plan_import
from therapy.exchange.results.sheet import read_sheet
from therapy.exchange.roster.sealing import seal, unseal
from therapy.exchange.roster.services import PlanChanged
from therapy.exchange.roster.sheet import Sheet
from therapy.exchange.views import ORDERS, problems_context
from therapy.sessions.imported import remove_imported
from therapy.sessions.pooling import Pooled
from therapy.sessions.queries import session_visits_or_404

# An import holds SQLite's write lock, and other people's taps wait only 20 seconds for it.
MAX_BROWSER_ROWS = 5_000

_TEMPLATE = "\ufeffclient_id,date,goal,successes,trials,assistance,phase,target,minutes,note\r\n"


def import_results(request: SignedInRequest) -> HttpResponse:
    """One address for every step, so that Back and Reload never meet a dead end."""
    require_planner(request.user)
    form = ResultsFileForm()
    try:
        if "sheet" in request.POST:
            return _continue(request, unseal(request.POST["sheet"], request.user, kind="results"))
        if request.method == "POST":
            form = ResultsFileForm(request.POST, request.FILES)
        if form.is_valid():
            return _preview(request, read_sheet(form.cleaned_data["file"].read(MAX_BYTES + 1)))
    except BadFile as error:
        context = {"form": ResultsFileForm(), **problems_context(error)}
        return render(request, "exchange/results/choose.html", context)
    return render(request, "exchange/results/choose.html", {"form": form})


@require_safe
def results_template(request: SignedInRequest) -> HttpResponse:
    require_planner(request.user)
    headers = {"Content-Disposition": 'attachment; filename="results-template.csv"'}
    return HttpResponse(_TEMPLATE, content_type="text/csv; charset=utf-8", headers=headers)


def imported_session(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    visit = session_visits_or_404(request.user, session_id)[0]
    if not visit.session.is_imported:
        return redirect(visit.session)
    if request.method == "POST":
        require_planner(request.user)
        remove_imported(user=request.user, participant_id=visit.pk)
        messages.success(request, _("The imported session was removed."))
        return redirect(visit.client)
    audit.record(request.user, "session.view", visit.client_id, session=session_id)
    baselines = set(visit.baseline_marks.values_list("goal", flat=True))
    results = []
    for result in visit.results.select_related("goal"):
        assert result.goal
        pooled, target = Pooled.of([result]), result.goal.criterion_on(visit.session.date).target
        text = pooled.accuracy_text(target)
        results.append((result.goal, text, pooled.help_text, result.goal_id in baselines))
    return render(request, "exchange/results/session.html", {"visit": visit, "results": results})


def _continue(request: SignedInRequest, sheet: Sheet) -> HttpResponse:
    order = ORDERS.get(request.POST.get("date_order", ""))
    if "previewed" not in request.POST:
        return _preview(request, sheet, order)
    try:
        plan = services.import_results(
            user=request.user, sheet=sheet, order=order, previewed=request.POST["previewed"]
        )
    except (PlanChanged, OrderUnknown):
        messages.warning(
            request, _("Not imported yet: the records changed after your preview. Check it again.")
        )
        return _preview(request, sheet, order)
    text = _(
        "Results imported: %(results)d added, %(already_present)d already here. "
        "New sessions: %(sessions)d. New goals: %(goals_created)d."
    )
    messages.success(request, text % plan.counts)
    return redirect("caseload")


def _preview(
    request: SignedInRequest, sheet: Sheet, order: DateOrder | None = None
) -> HttpResponse:
    too_long = _(
        "This file is too long for the browser, which takes up to %s rows at a time. "
        "Split it, or use the command “deftdeck import-data”."
    ) % (f"{MAX_BROWSER_ROWS:,}")
    sealed = seal(sheet, request.user, kind="results", limit=(MAX_BROWSER_ROWS, too_long))
    try:
        plan = plan_import(sheet, user=request.user, order=order)
    except OrderUnknown as question:
        asking = {"sheet": sealed, "question": question}
        return render(request, "exchange/results/date_order.html", asking)
    with transaction.atomic():
        for client_id in {each.client.pk for each in plan.goals}:
            audit.record(request.user, "client.view", client_id, page="results-import")
    context = {
        "plan": plan,
        "goals": sorted(plan.goals, key=lambda each: (each.client.search_text, each.client.pk)),
        "columns": list(sheet.headers.values()),
        "unused_headers": sheet.unused_headers,
        "sheet": sealed,
        "date_order": order or "",
    }
    return render(request, "exchange/results/preview.html", context)
