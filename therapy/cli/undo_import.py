import argparse
import json
from typing import TYPE_CHECKING
from uuid import UUID

from therapy.cli.errors import BadInput
from therapy.cli.progress_bar import terminal_progress
from therapy.cli.startup import open_database

if TYPE_CHECKING:
    from therapy.imports.history import Undone

HELP = "Undo a whole import, or list the recent ones."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "id", metavar="ID", nargs="?", type=UUID, help="the import; leave it out for a list"
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="say what would happen; change nothing"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(args: argparse.Namespace) -> None:
    open_database(args.data_dir)

    from django.db import DatabaseError

    from therapy.imports.history import imports_of, undo_import

    if not args.id:
        _list(as_json=args.json)
        return
    if not (source := imports_of(None).filter(pk=args.id).first()):
        raise BadInput(f"there is no recent import {args.id}. Leave the ID out for a list.")
    try:
        with terminal_progress():
            plan = undo_import(user=None, source=source, dry_run=args.dry_run)
    except DatabaseError as error:  # someone else is writing at the same time
        raise BadInput(
            f"it stopped; run the same command again to undo the rest. {error}"
        ) from error
    _report(plan, as_json=args.json, dry_run=args.dry_run)


def _list(*, as_json: bool) -> None:
    from therapy.imports.history import recent_imports

    recent = recent_imports(None)
    if as_json:
        imports = [
            {
                "id": str(each.pk),
                "kind": each.kind,
                "at": each.at.isoformat(),
                "can_undo": is_left,
                "unfinished": bool(each.unfinished),
            }
            for each, _summary, is_left in recent
        ]
        print(json.dumps({"imports": imports}))
        return
    for each, summary, is_left in recent:
        state = " (unfinished: import the same file again to finish it)" if each.unfinished else ""
        if each.undone_at or not is_left:
            state = " (partly undone)" if is_left else " (undone)"
        print(f"{each.pk}  {each.at:%Y-%m-%d %H:%M} UTC  {summary}{state}")
    if not recent:
        print("There are no recent imports.")


def _report(plan: "Undone", *, as_json: bool, dry_run: bool) -> None:
    kept = [(client.external_id or str(client.pk), reason) for client, reason in plan.kept]
    if as_json:
        stays = [{"client": client, "reason": reason} for client, reason in kept]
        print(json.dumps({"undone": plan.steps, "kept": stays}))
        return
    for client, reason in kept:
        print(f"Kept for {client}: {reason}")
    print("\n".join(plan.steps) or "Nothing of this import is left that can be undone.")
    if dry_run:
        print("This was a dry run: nothing was changed.")
