"""The pages of an import of past results, and of an imported session."""

import re
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.audit import services as audit
from therapy.imports.children import Choice
from therapy.imports.results import services, sheet
from therapy.imports.results.plan import children_in, plan_import
from therapy.imports.results.preview import children_shown
from therapy.imports.results.wording import result_text, skipped_by_reason
from therapy.imports.storing import Plan
from therapy.imports.views.pages import Page
from therapy.imports.views.steps import ImportStep, blank_file
from therapy.measures.pooling import Pooled
from therapy.sessions.imported import remove_imported
from therapy.sessions.models import Participant
from therapy.sessions.queries import session_visits_or_404

_TEMPLATE = "Student ID,Name,Date,Goal,Successes,Trials,Assistance,Phase,Target,Minutes,Note"


class ResultsImport(ImportStep):
    url_name, first_page = "results-import", "imports/results/choose.html"
    title, file_label = gettext_lazy("Import past results"), gettext_lazy("Results file")
    sheets = sheet.RESULTS
    can_choose = True

    def choice(self) -> Choice:
        if "chosen" not in self.carried:
            return Choice()
        ids = re.findall(r"[0-9a-f]{32}", self.carried["chosen"])
        return Choice(skip_strangers=True, only=set(map(UUID, ids)))

    def choose(self) -> Page | None:
        go = self.form.get("go")
        if go == "chosen":
            self.carried["chosen"] = " ".join(self.form.getlist("child"))
        if go != "choose":
            return None
        only = self.choice().only
        rows = children_in(**self.given)
        clients = sorted(filter(None, rows), key=lambda client: client.search_text)
        self.record_shown("client.list", [each.pk for each in clients])
        listed = [(each, rows[each], only is None or each.pk in only) for each in clients]
        return self.render(
            "imports/results/children.html", {"listed": listed, "others": rows[None]}
        )

    def store(self, previewed: str) -> tuple[Plan, str]:
        plan = services.import_results(**self.given, choice=self.choice(), previewed=previewed)
        text = _(
            "Results imported: %(results)d added, %(already_present)d already here. "
            "New sessions: %(sessions)d. New goals: %(goals_created)d."
        )
        text %= plan.counts
        for key, more in (
            ("missed", _("Missed visits: %d.")),
            ("replaced", _("Results replaced: %d.")),
            ("sessions_updated", _("Sessions changed: %d.")),
            ("targets_corrected", _("Targets corrected: %d.")),
        ):
            text += f" {more % plan.counts[key]}" if plan.counts[key] else ""
        return plan, text

    def preview(self) -> Page:
        plan = plan_import(**self.given, choice=self.choice())
        self.record_shown("client.list", plan.client_ids)
        children, more = children_shown(plan)
        context = {
            "plan": plan,
            "counts": plan.counts,
            "children": children,
            "more_sessions": more,
            "skipped": skipped_by_reason(plan.skipped),
            "is_export": sheet.is_export(self.sheet.headers),
        }
        return self.render("imports/results/preview.html", context)


@require_safe
def results_template(request: SignedInRequest) -> HttpResponse:
    return blank_file(request, "results", _TEMPLATE)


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
    results = [
        (each, result_text(each), Pooled.of([each]).help_text, each.goal_id in baselines)
        for each in visit.results.filter(observed=True).select_related("goal", "skill", "activity")
    ]
    itself = Participant.objects.filter(pk=visit.pk)
    is_repeat = itself.counted().exists() and not itself.credited().exists()
    context = {"visit": visit, "results": results, "is_repeat": is_repeat}
    return render(request, "imports/results/session.html", context)
