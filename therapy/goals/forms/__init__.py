from therapy.goals.forms.builder import GoalForm
from therapy.goals.forms.changes import EditGoalForm, PhaseForm
from therapy.goals.forms.values import initial_from

__all__ = ["EditGoalForm", "GoalForm", "PhaseForm", "initial_from"]
