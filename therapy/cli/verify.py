import argparse
import json
import os
import sqlite3
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from therapy.audit.digests import Head
from therapy.cli.errors import BadInput, Damage
from therapy.cli.startup import open_as_it_is, open_database
from therapy.config import data_folder
from therapy.files import keep_temporary_files_in

if TYPE_CHECKING:
    from therapy.verify.findings import Finding
    from therapy.verify.run import Verification

HELP = "check the database, the audit chain, and every signed note, tap and report against it"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--head",
        type=_head,
        action="append",
        default=[],
        metavar="MARK",
        help="a mark that an earlier check printed; the trail up to it must be unchanged",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(args: argparse.Namespace) -> None:
    from django.db import DatabaseError

    try:
        if findings := _check_file(args.data_dir):
            _report(args, findings, len(findings), None)
        result = _check_records(args)
    except (sqlite3.Error, DatabaseError, OSError) as error:
        raise BadInput(f"the database could not be checked: {error}") from error
    _report(args, result.findings, result.found, result)


def _head(text: str) -> Head:
    try:
        return Head.parse(text)
    except ValueError:
        message = "a mark is a number, a colon, and four groups of eight letters and digits"
        raise argparse.ArgumentTypeError(message) from None


def _check_file(data_dir: str | None) -> list["Finding"]:
    """Before Django, which would write to the file."""
    from therapy.verify.sqlite_file import check_file

    folder = data_folder.locate(data_dir)
    path = folder / data_folder.DATABASE
    # A folder with backups in it has had a database.
    expected = path.is_file() or any(folder.glob("backups/*"))
    if not expected or os.environ.get("DATABASE_URL"):
        return []
    keep_temporary_files_in(folder)
    return check_file(path)


def _check_records(args: argparse.Namespace) -> "Verification":
    from tqdm import tqdm

    is_current = False
    with suppress(BadInput):  # `open_database` makes one where there is none, or gives the error
        is_current = open_as_it_is(args.data_dir)
    if not is_current:
        open_database(args.data_dir)

    from therapy.verify.run import verify

    with tqdm(desc="Checking", unit=" rows", unit_scale=True, disable=None, leave=False) as bar:

        def show(so_far: "Verification") -> None:
            bar.update(sum(so_far.checked.values()) - bar.n)

        return verify(heads=args.head, storage_is_checked=True, progress=show)


def _report(
    args: argparse.Namespace, findings: list["Finding"], found: int, result: "Verification | None"
) -> None:
    # The mark of a damaged trail vouches for nothing.
    head = result.head if result and not found else ""
    checked = result.checked if result and not result.stopped_early else None
    if args.json:
        document: dict[str, Any] = {"ok": not found, "head": head or None, "checked": checked}
        print(json.dumps(document | {"found": found, "findings": list(map(asdict, findings))}))
    else:
        for finding in findings:
            print(finding)
        if checked:
            counts = (f"{name.replace('_', ' ')} {count:,}" for name, count in checked.items())
            print(f"Checked: {', '.join(counts)}.")
        if not found:
            print("No damage found." if head else "The database holds no records yet.")
        if head:
            print(f"Note this mark away from this computer, for --head: {head}")
    if found:
        listed = f" The first {len(findings):,} are listed." if found > len(findings) else ""
        raise Damage(f"damage found in {found:,} place{'s' * (found > 1)}.{listed}")
