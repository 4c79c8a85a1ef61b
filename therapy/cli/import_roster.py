import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from therapy.cli.errors import BadInput
from therapy.cli.startup import open_database

if TYPE_CHECKING:
    from therapy.accounts.models import User
    from therapy.exchange.roster.plan import Plan

HELP = "Add or update children from a CSV roster."

_CLIENT_KEYS = ("external_id", "given_name", "family_name", "birth_date")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="CSV or other delimited text, with a header")
    parser.add_argument(
        "--therapist", metavar="NAME", help="put this user on the care team of every child listed"
    )
    parser.add_argument(
        "--date-order", choices=["mdy", "dmy"], help="whether 3/4/2017 has the month or day first"
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="say what would happen; store nothing"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(args: argparse.Namespace) -> None:
    data = _read(args.file)
    open_database(args.data_dir)

    from django.core.exceptions import ValidationError
    from django.db import DatabaseError

    from therapy.exchange.dates import OrderUnknown
    from therapy.exchange.problems import BadFile, Problem, quoted
    from therapy.exchange.roster.plan import plan_import
    from therapy.exchange.roster.services import import_roster
    from therapy.exchange.roster.sheet import read_sheet

    therapist = None if args.therapist is None else _therapist(args.therapist)
    try:
        sheet = read_sheet(data)
        if args.dry_run:
            plan = plan_import(sheet, user=None, order=args.date_order)
        else:
            plan = import_roster(
                user=None,
                sheet=sheet,
                therapist=therapist,
                order=args.date_order,
                progress=_progress,
            )
    except BadFile as error:
        lines = (f"{args.file}: {problem}" for problem in error.problems)
        raise BadInput("\n".join(["nothing was imported.", *lines])) from error
    except OrderUnknown as error:
        text = (
            f"{quoted(error.cell)} could be month first or day first, and no date in the column "
            "settles it. Add --date-order mdy or --date-order dmy."
        )
        raise BadInput(f"{args.file}: {Problem(text, error.row, error.column)}") from error
    except (DatabaseError, ValidationError) as error:  # someone else is writing at the same time
        raise BadInput(f"nothing was imported from {args.file}; try again. {error}") from error
    for warning in plan.warnings:
        print(f"warning: {args.file}: {warning}", file=sys.stderr)
    if args.json:
        print(json.dumps(_document(plan), default=str))
    else:
        print(f"Columns used: {', '.join(sheet.headers.values())}.")
        _summarize(plan, dry_run=args.dry_run, assigned=bool(therapist))


def _read(name: str) -> bytes:
    from therapy.exchange.decoding import MAX_BYTES

    try:
        with Path(name).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(f"cannot read {name}: {error.strerror}") from error


def _therapist(name: str) -> "User":
    from therapy.accounts.models import User

    user = User.objects.filter(username__iexact=name, is_active=True).first()
    if not user:
        raise BadInput(f"there is no user named {name!r}. Add one with deftdeck add-user.")
    if not user.can_plan:
        raise BadInput(f"{name!r} is an assistant. Name the supervising therapist.")
    return user


def _progress(done: int, total: int) -> None:
    if total >= 500 and (done % 100 == 0 or done == total) and sys.stderr.isatty():
        print(f"\r{done:,} of {total:,}", end="\n" if done == total else "", file=sys.stderr)


def _document(plan: "Plan") -> dict[str, Any]:
    return {
        "clients": [{key: entry.values.get(key) for key in _CLIENT_KEYS} for entry in plan.entries],
        "created": len(plan.added),
        "updated": len(plan.changed),
        "unchanged": len(plan.unchanged),
        "skipped": [{"row": row, "reason": reason} for row, reason in plan.skipped],
        "warnings": plan.warnings,
    }


def _summarize(plan: "Plan", *, dry_run: bool, assigned: bool) -> None:
    for found in plan.changed:
        print(f"Row {found.entry.row} changes {', '.join(found.changes)}.")
    for row, reason in plan.skipped:
        print(f"Row {row} skipped: {reason}.")
    print(
        f"{len(plan.added)} added, {len(plan.changed)} changed, "
        f"{len(plan.unchanged)} unchanged, {len(plan.skipped)} skipped."
    )
    if dry_run:
        print("This was a dry run: nothing was stored.")
    elif plan.added and not assigned:
        print("No one sees the new children until an admin assigns them, or you add --therapist.")
