"""What the two import commands share."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from therapy.cli.errors import BadInput


def add_import_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="CSV or other delimited text, with a header")
    parser.add_argument(
        "--date-order", choices=["mdy", "dmy"], help="whether 3/4/2017 has the month or day first"
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="say what would happen; store nothing"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def read_file(name: str) -> bytes:
    from therapy.exchange.decoding import MAX_BYTES

    try:
        with Path(name).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(f"cannot read {name}: {error.strerror}") from error


@contextmanager
def refusing(name: str) -> Iterator[None]:
    """Turns whatever stops an import of the file into BadInput."""
    from django.core.exceptions import ValidationError
    from django.db import DatabaseError

    from therapy.exchange.dates import OrderUnknown
    from therapy.exchange.problems import BadFile, Problem, quoted

    try:
        yield
    except BadFile as error:
        lines = (f"{name}: {problem}" for problem in error.problems)
        raise BadInput("\n".join(["nothing was imported.", *lines])) from error
    except OrderUnknown as error:
        text = (
            f"{quoted(error.cell)} could be month first or day first, and no date in the column "
            "settles it. Add --date-order mdy or --date-order dmy."
        )
        raise BadInput(f"{name}: {Problem(text, error.row, error.column)}") from error
    except (DatabaseError, ValidationError) as error:  # someone else is writing at the same time
        raise BadInput(f"nothing was imported from {name}; try again. {error}") from error
