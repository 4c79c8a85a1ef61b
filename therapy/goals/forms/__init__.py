from therapy.goals.forms.builder import GoalForm, initial_from
from therapy.goals.forms.changes import EditGoalForm, PhaseForm

__all__ = ["EditGoalForm", "GoalForm", "PhaseForm", "initial_from"]
