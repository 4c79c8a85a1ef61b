import argparse
from typing import TYPE_CHECKING

from therapy.cli.arguments import find_client, find_user, replacing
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
        with replacing(args, example="records.zip") as file, terminal_progress():
            children = export(
                user=None, scope=scope, file=file, workbook=is_workbook, research=args.research
            )
    except DatabaseError as error:
        raise BadInput(f"nothing was exported: {error}") from error
    whose = "1 child" if len(children) == 1 else f"{len(children)} children"
    print(f"Wrote the {'research data' if args.research else 'records'} of {whose} to {args.out}.")


def _scope(args: argparse.Namespace) -> "Scope":
    from therapy.exports.scope import Reach, Scope

    if args.client is not None:
        return Scope(Reach.CHILD, client_id=find_client(args.client).pk)
    if args.caseload is not None:
        return Scope(Reach.CASELOAD, viewer=find_user(args.caseload))
    return Scope()
