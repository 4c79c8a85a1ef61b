"""The pages of a roster import."""

from datetime import date
from typing import Any

from django.http import HttpResponse
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest
from therapy.clients.models import DominantHand, Language
from therapy.imports.roster import services
from therapy.imports.roster.choosing import RowPicker, pack, rows_by_child, unpack
from therapy.imports.roster.columns import NAME_FIELDS, label
from therapy.imports.roster.entries import RosterRow
from therapy.imports.roster.plan import RosterChanges, plan_import
from therapy.imports.roster.sheet import ROSTER
from therapy.imports.sheet import Sheet
from therapy.imports.storing import Plan
from therapy.imports.views.pages import Page
from therapy.imports.views.steps import ImportStep, blank_file

_ROWS_SHOWN = 500

# A longer list is hardly one therapist's caseload, so she is first asked whom to take.
_LONGEST_CASELOAD = 150

_TEMPLATE = (
    "Student ID,First name,Last name,Birth date,Preferred name,Pronouns,"
    "School,Grade,Teacher,Diagnosis,Precautions,Dominant hand,Case manager,Parent,Home language,"
    "Medicaid ID,Annual review,Re-evaluation,Service,Minutes per session,Frequency,Service start,"
    "Service end,Goal 1,Goal 2"
)


class RosterImport(ImportStep):
    url_name, first_page = "roster-import", "imports/choose.html"
    title, file_label = gettext_lazy("Import a roster"), gettext_lazy("Roster file")
    sheets = ROSTER
    can_choose = True

    def choose(self) -> Page | None:
        form, rows = self.form, self.sheet.records
        chosen = unpack(self.carried.get("chosen"))
        is_long = chosen is None and len(rows_by_child(self.sheet)) > _LONGEST_CASELOAD
        if form.get("go") == "choose" or "shown" in form or is_long:
            if chosen is None:
                chosen = set() if is_long else {row.row for row in rows}
            choice = RowPicker(self.sheet, chosen, form)
            chosen = choice.rows
            self.carried["chosen"] = pack(chosen)
            is_done = form.get("go") == "preview"
            if not (is_done and chosen):
                return self.render("imports/children.html", choice.describe() | {"none": is_done})
        return None

    def store(self, previewed: str) -> tuple[Plan, str]:
        user, chosen = self.user, unpack(self.carried.get("chosen"))
        plan = services.import_roster(
            **self.given, therapist=user, chosen=chosen, previewed=previewed
        )
        text = _(
            "Roster imported: %(added)d added, %(changed)d changed, "
            "%(unchanged)d unchanged, %(skipped)d skipped."
        )
        text %= plan.counts
        if plan.planned_for:
            more = _("Mandates: %(mandates)d. Goals: %(goals)d. Targets to confirm: %(unsure)d.")
            counts = {"mandates": len(plan.mandates), "goals": len(plan.goals.writes)}
            text += " " + more % (counts | plan.goals.counts)
        return plan, text

    def preview(self) -> Page:
        sheet, chosen = self.sheet, unpack(self.carried.get("chosen"))
        plan = plan_import(**self.given, therapist=self.user, chosen=chosen)
        self.record_shown("client.view", plan.client_ids)
        left_out = 0 if chosen is None else sum(each.row not in chosen for each in sheet.records)
        return self.render(
            "imports/preview.html", _preview_context(sheet, plan) | {"left_out": left_out}
        )


def _preview_context(sheet: Sheet, plan: RosterChanges) -> dict[str, Any]:
    changed, unchanged = plan.changed[:_ROWS_SHOWN], plan.unchanged[:_ROWS_SHOWN]
    filled = {name for entry in plan.added for name in entry.values}
    names = dict.fromkeys([*sheet.headers, "other_language"])
    details = [name for name in names if name in filled and name not in NAME_FIELDS]
    added_fields = ["given_name", "family_name", *details]
    if any(_value(entry, "other_ids") for entry in plan.added):
        added_fields.append("other_ids")
    return {
        "plan": plan,
        "added_labels": [label(name) for name in added_fields],
        "added": [
            (entry.row, [_shown(name, _value(entry, name)) for name in added_fields])
            for entry in plan.added[:_ROWS_SHOWN]
        ],
        "changed": [
            (
                found,
                [
                    (label(name), _shown(name, getattr(found.client, name)), _shown(name, value))
                    for name, value in found.changes.items()
                ],
            )
            for found in changed
        ],
        "mandates": plan.mandates[:_ROWS_SHOWN],
        "goals": plan.goals.writes[:_ROWS_SHOWN],
        "skipped": plan.skipped[:_ROWS_SHOWN],
        "unchanged": unchanged,
        "is_cut": any(
            len(rows) > _ROWS_SHOWN
            for rows in (
                plan.added,
                plan.changed,
                plan.unchanged,
                plan.skipped,
                plan.mandates,
                plan.goals.writes,
            )
        ),
        "rows_shown": _ROWS_SHOWN,
    }


def _value(entry: RosterRow, field: str) -> object:
    others = [each for each in entry.other_ids if each != entry.external_id]
    return others if field == "other_ids" else entry.values.get(field)


def _shown(field: str, value: object) -> str:
    if isinstance(value, list | dict):
        return ", ".join(value)
    if isinstance(value, date):
        # The month by name, so that a swapped day and month stand out; kept on one line.
        return date_format(value, "M j, Y").replace(" ", "\N{NO-BREAK SPACE}")
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if field == "dominant_hand" and value:
        return str(DominantHand(str(value)).label)
    if field == "language" and value:
        return str(Language(str(value)).label)
    return str(value or "")


@require_safe
def roster_template(request: SignedInRequest) -> HttpResponse:
    return blank_file(request, "roster", _TEMPLATE)
