"""The pages of an import of goals."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from therapy.imports.goals import services, sheet
from therapy.imports.goals.plan import plan_import
from therapy.imports.storing import Plan
from therapy.imports.views.pages import Page
from therapy.imports.views.steps import ImportStep

_SHOWN = 500


class GoalsImport(ImportStep):
    url_name, first_page = "goals-import", "imports/goals/choose.html"
    title, file_label = gettext_lazy("Import goals"), gettext_lazy("File of goals")
    sheets = sheet.GOALS

    def store(self, previewed: str) -> tuple[Plan, str]:
        plan = services.import_goals(**self.given, previewed=previewed)
        text = _(
            "Goals imported: %(created)d added, %(updated)d given their words, "
            "%(unchanged)d unchanged. Targets for you to confirm: %(unsure)d."
        )
        return plan, text % plan.counts

    def preview(self) -> Page:
        plan = plan_import(**self.given)
        self.record_shown("client.view", plan.client_ids)
        context = {"plan": plan, "goals": plan.goals[:_SHOWN], "skipped": plan.skipped[:_SHOWN]}
        return self.render("imports/goals/preview.html", context)
