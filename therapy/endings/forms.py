from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any
from uuid import UUID

from django import forms
from django.utils.translation import gettext_lazy as _

from therapy.accounts.fields import DayField
from therapy.endings.models import Reason
from therapy.endings.school_year import LEAVES, MOVES, STAYS, Proposal
from therapy.progress.queries import GoalProgress
from therapy.reports.wording import day_text


class DischargeForm(forms.Form):
    last_day = DayField(label=_("Last day of therapy"), help_text=_("It can be past or to come."))
    reason = forms.ChoiceField(
        label=_("Reason"),
        choices=[("", _("Choose…")), *Reason.choices],
        error_messages={"required": _("Choose a reason.")},
    )
    remark = forms.CharField(label=_("Anything to add"), max_length=300, required=False)
    met = forms.TypedMultipleChoiceField(
        label=_("Which goals were met?"),
        help_text=_("The others are discontinued. Objectives follow their goal."),
        coerce=UUID,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, data: Any, goals: Iterable[GoalProgress], today: date) -> None:
        super().__init__(data, initial={"last_day": today})
        self.goals = [(str(each.goal.pk), _goal_label(each)) for each in goals]
        self.fields["met"].choices = self.goals  # type: ignore[attr-defined]

    def clean(self) -> None:
        values = self.cleaned_data
        if values.get("reason") == Reason.GOALS_MET and self.goals and not values.get("met"):
            self.add_error("met", _("Check the goals that were met, or choose another reason."))


def _goal_label(progress: GoalProgress) -> str:
    if not (day := progress.criterion_reached_on):
        return progress.goal.title
    words = {"title": progress.goal.title, "day": day_text(day)}
    return str(_("%(title)s (criterion reached on %(day)s)") % words)


class SchoolYearForm(forms.Form):
    """A choice names the grade that she saw, so one that has changed since is asked again."""

    last_day = DayField(label=_("Last day of those who leave"))

    def __init__(self, data: Any, proposals: Sequence[Proposal], today: date) -> None:
        super().__init__(data, initial={"last_day": today})
        self.proposals = proposals
        stale = _("This child’s grade has just been changed. Choose again.")
        for each in proposals:
            labels = {MOVES: _("Moves to %s") % each.next_grade} if each.next_grade else {}
            labels |= {STAYS: str(_("No change")), LEAVES: str(_("Leaves"))}
            self.fields[str(each.client.pk)] = forms.ChoiceField(
                choices=[(_value(key, each), label) for key, label in labels.items()],
                initial=_value(each.choice, each),
                # A child who joined her caseload after the page was drawn waits for next time.
                required=False,
                error_messages={"invalid_choice": stale},
                widget=forms.RadioSelect,
            )

    @property
    def rows(self) -> list[tuple[Proposal, forms.BoundField]]:
        return [(each, self[str(each.client.pk)]) for each in self.proposals]

    @property
    def choices(self) -> dict[UUID, str]:
        chosen = {each.client.pk: self.cleaned_data[field.name] for each, field in self.rows}
        return {pk: value.partition(" ")[0] for pk, value in chosen.items() if value}


def _value(choice: str, proposal: Proposal) -> str:
    return f"{choice} {proposal.client.grade}"
