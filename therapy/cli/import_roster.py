import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from therapy.cli.arguments import user_named
from therapy.cli.errors import BadInput
from therapy.cli.importing import add_import_arguments, read_file, refusing, report
from therapy.cli.startup import open_database

if TYPE_CHECKING:
    from therapy.accounts.models import User
    from therapy.imports.roster.plan import RosterChanges

HELP = "Add or update children, with their mandates and goals, from a roster."

_CLIENT_KEYS = ("external_id", "given_name", "family_name", "birth_date")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_import_arguments(parser)
    parser.add_argument(
        "--therapist", metavar="NAME", help="put this user on the care team of every child listed"
    )


def run(args: argparse.Namespace) -> None:
    data = read_file(args.file)
    open_database(args.data_dir)

    from therapy.imports.roster.plan import plan_import
    from therapy.imports.roster.services import import_roster
    from therapy.imports.roster.sheet import read_sheet

    therapist = None if args.therapist is None else _therapist(args.therapist)
    with refusing(args.file):
        sheet = read_sheet(data)
        if args.dry_run:
            plan = plan_import(sheet, user=None, order=args.date_order)
        else:
            plan = import_roster(user=None, sheet=sheet, therapist=therapist, order=args.date_order)
    used = f"Columns used: {', '.join(sheet.headers.values())}."
    report(args, plan, _document(plan), [used, *_summary(plan, assigned=bool(therapist))])


def _therapist(name: str) -> "User":
    user = user_named(name)
    if not (user and user.is_active):
        raise BadInput(f"there is no user named {name!r}. Add one with deftdeck add-user.")
    if not user.can_plan:
        raise BadInput(f"{name!r} is an assistant. Name the supervising therapist.")
    return user


def _document(plan: "RosterChanges") -> dict[str, Any]:
    return {
        "clients": [{key: entry.values.get(key) for key in _CLIENT_KEYS} for entry in plan.entries],
        "created": len(plan.added),
        "updated": len(plan.changed),
        "unchanged": len(plan.unchanged),
        "mandates": {
            "created": sum(not each.was for each in plan.mandates),
            "updated": sum(bool(each.was) for each in plan.mandates),
        },
        "goals": plan.goals.counts,
    }


def _summary(plan: "RosterChanges", *, assigned: bool) -> Iterator[str]:
    for found in plan.changed:
        yield f"Row {found.entry.row} changes {', '.join(found.changes) or 'mandates or goals'}."
    for change in plan.mandates:
        mandate, verb = change.mandate, "changes" if change.was else "adds"
        days = f"from {mandate.starts_on}" + (f" to {mandate.last_day}" if mandate.last_day else "")
        yield f"Row {change.row} {verb} a mandate: {mandate}, {days}."
    if plan.goals.goals:
        text = (
            "Goals: {created} added, {updated} changed, {unchanged} unchanged, {unsure} to confirm."
        )
        yield text.format(**plan.goals.counts)
    for row, reason in plan.skipped:
        yield f"Row {row} skipped: {reason}."
    yield "{added} added, {changed} changed, {unchanged} unchanged, {skipped} skipped.".format(
        **plan.counts
    )
    if plan.source and plan.added and not assigned:
        yield "No one sees the new children until an admin assigns them, or you add --therapist."
