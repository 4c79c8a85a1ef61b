from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit.models import AuditEvent
from therapy.exchange.dates import DateOrder
from therapy.exchange.models import Import
from therapy.exchange.problems import PlanChanged
from therapy.exchange.progress import report
from therapy.exchange.results.children import Choice
from therapy.exchange.results.parts import Plan
from therapy.exchange.results.plan import plan_import
from therapy.exchange.results.writes import Writes
from therapy.exchange.sheet import Sheet

__all__ = ["import_results"]

_TRIES = 3
# What can make a plan wrong. Taps are not among them: a plan changes no session logged here.
_ABOUT_A_CHILD = r"^(goal\.(?!view)|visit\.void|client\.(edit|erase$)|care_team\.leave)"
_ABOUT_ANYONE = r"^(roster\.import|results\.import|import\.undo|skill\.|activity\.)"


def import_results(
    *,
    user: User | None,
    sheet: Sheet,
    order: DateOrder | None = None,
    choice: Choice | None = None,
    previewed: str | None = None,
) -> tuple[Plan, Import | None]:
    """Stores all of the sheet or none. `previewed` is the fingerprint of the plan she agreed to.

    Other people's writes wait while this one does, so all the slow work is done beforehand, and
    done again if the audit trail shows that the records moved on meanwhile.
    """
    for _try in range(_TRIES):
        seen = AuditEvent.objects.aggregate(last=Max("sequence"))["last"] or 0
        plan = plan_import(sheet, user=user, order=order, choice=choice)
        if not plan.writes:
            return plan, None
        if previewed not in (None, plan.fingerprint):
            break
        writes = Writes(plan, user)
        report(_("Saving"))
        with transaction.atomic():
            if not _is_outdated(plan, seen):
                return plan, writes.run()
    raise PlanChanged


def _is_outdated(plan: Plan, seen: int) -> bool:
    later = AuditEvent.objects.filter(sequence__gt=seen)
    if later.filter(action__regex=_ABOUT_ANYONE).exists():
        return True
    changed = set(later.filter(action__regex=_ABOUT_A_CHILD).values_list("client_id", flat=True))
    return not changed.isdisjoint(plan.client_ids)
