"""What the import commands share."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from therapy.cli.errors import BadInput
from therapy.cli.progress_bar import terminal_progress

if TYPE_CHECKING:
    from therapy.imports.storing import Plan

_TO_FINISH = (
    "The import stopped, and some children may be stored. Run the same command again to finish "
    "it, or see deftdeck undo-import."
)


def add_import_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="CSV or other delimited text, .xlsx, or a zip")
    parser.add_argument(
        "--date-order", choices=["mdy", "dmy"], help="whether 3/4/2017 has the month or day first"
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="say what would happen; store nothing"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def read_file(name: str) -> bytes:
    from therapy.imports.problems import MAX_BYTES

    try:
        with Path(name).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(f"cannot read {name}: {error.strerror}") from error


def report(
    args: argparse.Namespace, plan: "Plan", document: dict[str, Any], lines: Iterable[str]
) -> None:
    """Prints the JSON document or else the lines, with what every import adds to them."""
    for warning in plan.warnings:
        print(f"warning: {args.file}: {warning}", file=sys.stderr)
    if args.json:
        skipped = [{"row": row, "reason": reason} for row, reason in plan.skipped]
        more = {
            "skipped": skipped,
            "warnings": plan.warnings,
            "import_id": plan.source and plan.source.pk,
        }
        print(json.dumps(document | more, default=str))
        return
    print(*lines, sep="\n")
    if args.dry_run:
        print("This was a dry run: nothing was stored.")
    if plan.source:
        print(f"To undo it: deftdeck undo-import {plan.source.pk}")


@contextmanager
def refusing(name: str) -> Iterator[None]:
    """Shows the progress of the file's import, and turns whatever stops it into BadInput."""
    from django.core.exceptions import ValidationError
    from django.db import DatabaseError

    from therapy.imports.dates import OrderUnknown
    from therapy.imports.problems import BadFile, PlanChanged, Problem, quoted
    from therapy.imports.questions import Unanswered

    try:
        with terminal_progress():
            yield
    except BadFile as error:
        lines = (f"{name}: {problem}" for problem in error.problems)
        raise BadInput("\n".join(["nothing was imported.", *lines])) from error
    except Unanswered as error:
        lines = (f"{name}: {each.text} {each.hint}".strip() for each in error.questions)
        last = "Or import the file in the browser, which asks."
        raise BadInput("\n".join(["nothing was imported.", *lines, last])) from error
    except OrderUnknown as error:
        text = (
            f"{quoted(error.cell)} could be month first or day first, and no date in the column "
            "settles it. Add --date-order mdy or --date-order dmy."
        )
        raise BadInput(f"{name}: {Problem(text, error.row, error.column)}") from error
    except PlanChanged as error:
        if error.is_begun:
            raise BadInput(f"the records changed meanwhile. {_TO_FINISH}") from error
        raise BadInput("nothing was imported: the records kept changing. Try again.") from error
    except (DatabaseError, ValidationError) as error:  # someone else is writing at the same time
        raise BadInput(f"{name}: {error}\n{_TO_FINISH}") from error
    except KeyboardInterrupt:
        print(_TO_FINISH, file=sys.stderr)
        raise
