import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from therapy.cli.arguments import find_client, replacing
from therapy.cli.errors import BadInput
from therapy.cli.progress_bar import terminal_progress
from therapy.cli.startup import open_database

if TYPE_CHECKING:
    from therapy.exports.scope import Scope

HELP = "Write every record as CSV files in a zip, with a data dictionary."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", required=True, metavar="FILE.zip", help="a name ending in .xlsx makes a workbook"
    )
    whose = parser.add_mutually_exclusive_group()
    whose.add_argument("--client", metavar="ID", help="one child: the school's id, or the UUID")
    whose.add_argument("--caseload", metavar="NAME", help="the children on this user's care teams")
    parser.add_argument(
        "--research",
        action="store_true",
        help="results and per-tap play only, without names, ids, exact dates or free text",
    )


def run(args: argparse.Namespace) -> None:
    open_database(args.data_dir)

    from django.db import DatabaseError

    from therapy.exports.services import export

    scope, is_workbook = _scope(args), args.out.lower().endswith(".xlsx")
    try:
        with replacing(args.out, example="records.zip") as file, terminal_progress():
            _spare_the_data_folder(Path(args.out))
            children = export(
                user=None, scope=scope, file=file, workbook=is_workbook, research=args.research
            )
    except DatabaseError as error:
        raise BadInput(f"nothing was exported: {error}") from error
    whose = "1 child" if len(children) == 1 else f"{len(children)} children"
    print(f"Wrote the {'research data' if args.research else 'records'} of {whose} to {args.out}.")


def _scope(args: argparse.Namespace) -> "Scope":
    from therapy.accounts.models import User
    from therapy.exports.scope import Reach, Scope

    if args.client is not None:
        return Scope(Reach.CHILD, client_id=find_client(args.client).pk)
    if (name := args.caseload) is not None:
        if name.isprintable() and (user := User.objects.filter(username__iexact=name).first()):
            return Scope(Reach.CASELOAD, viewer=user)
        raise BadInput(f"there is no user named {name!r}")
    return Scope()


def _spare_the_data_folder(out: Path) -> None:
    from django.conf import settings

    is_inside = out.resolve().is_relative_to(Path(settings.DATA_DIR).resolve())
    if is_inside and out.exists() and out.suffix.lower() not in (".zip", ".xlsx"):
        raise BadInput(f"cannot write {out}: it is one of the data folder's own files")
