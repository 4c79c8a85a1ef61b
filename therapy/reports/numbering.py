"""How a report numbers its goals, which is the same in every edition."""

from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _

from therapy.progress.queries import GoalProgress


def numbers_of(goals: Sequence[GoalProgress]) -> Iterator[str]:
    """Such as "2" or "2.1". Empty for an objective whose goal is not in the report."""
    number, step, current = 0, 0, None
    for goal in (each.goal for each in goals):
        if goal.parent_id is None:
            number, step, current = number + 1, 0, goal.pk
            yield str(number)
        elif goal.parent_id == current:
            step += 1
            yield f"{number}.{step}"
        else:
            yield ""


def label_of(number: str, parent_title: str) -> str:
    if not number:
        return _("Objective toward “%(goal)s”") % {"goal": parent_title}
    text = _("Objective %(number)s") if "." in number else _("Goal %(number)s")
    return text % {"number": number}
