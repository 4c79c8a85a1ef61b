from collections.abc import Callable

from django.db import transaction

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.services import add_client, edit_client, join_care_team
from therapy.exchange.dates import DateOrder
from therapy.exchange.roster.plan import Plan, plan_import
from therapy.exchange.roster.sheet import Sheet

__all__ = ["PlanChanged", "import_roster"]


class PlanChanged(Exception):
    """The records changed after the preview, so the import would do something else."""


@transaction.atomic
def import_roster(
    *,
    user: User | None,
    sheet: Sheet,
    therapist: User | None,
    order: DateOrder | None = None,
    previewed: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Plan:
    """Stores all of the sheet or none, and puts `therapist` on each child's care team.

    `previewed` is the fingerprint of the plan that the user agreed to.
    """
    plan = plan_import(sheet, user=user, order=order)
    if previewed is not None and plan.writes and previewed != plan.fingerprint:
        raise PlanChanged
    known = plan.changed + plan.unchanged
    total = len(plan.added) + len(known)
    care_team = [therapist] if therapist else []
    for done, entry in enumerate(plan.added, 1):
        add_client(user=user, care_team=care_team, **entry.values)
        progress(done, total)
    already_hers = set(therapist.clients.values_list("pk", flat=True)) if therapist else set()
    for done, found in enumerate(known, len(plan.added) + 1):
        if found.changes:
            edit_client(user=user, client_id=found.client.pk, **found.changes)
        if therapist and found.client.pk not in already_hers:
            join_care_team(user=user, client=found.client, member=therapist)
        progress(done, total)
    if plan.writes:
        audit.record(user, "roster.import", added=len(plan.added), changed=len(plan.changed))
    return plan
