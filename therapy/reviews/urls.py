from django.urls import include, path

from therapy.reviews.views import goals, levels, scores

_of_a_child = [
    path("", levels.overview, name="annual-review"),
    path("levels/", levels.edit, name="present-levels"),
    path("levels.pdf", levels.pdf, name="present-levels-pdf"),
    path("scores/", scores.add, name="assessment-add"),
    path("scores/<uuid:assessment_id>/", scores.edit, name="assessment"),
    path("goals/<uuid:goal_id>/", goals.continue_goal, name="goal-continue"),
    path("goals/<uuid:goal_id>/undo/", goals.undo, name="goal-continue-undo"),
]

urlpatterns = [path("clients/<uuid:client_id>/annual-review/", include(_of_a_child))]
