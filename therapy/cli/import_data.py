import argparse
import json
import sys
from typing import TYPE_CHECKING

from therapy.cli.importing import add_import_arguments, read_file, refusing
from therapy.cli.startup import open_database

if TYPE_CHECKING:
    from therapy.exchange.results.plan import Plan

HELP = "Bring in past results from a spreadsheet saved as CSV."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_import_arguments(parser)


def run(args: argparse.Namespace) -> None:
    data = read_file(args.file)
    open_database(args.data_dir)

    from therapy.exchange.results.plan import plan_import
    from therapy.exchange.results.services import import_results
    from therapy.exchange.results.sheet import read_sheet

    with refusing(args.file):
        sheet = read_sheet(data)
        if args.dry_run:
            plan = plan_import(sheet, user=None, order=args.date_order)
        else:
            plan = import_results(user=None, sheet=sheet, order=args.date_order, progress=_progress)
    warnings = plan.warnings
    if sheet.unused_headers:
        warnings = [f"Columns ignored: {', '.join(sheet.unused_headers)}.", *warnings]
    for warning in warnings:
        print(f"warning: {args.file}: {warning}", file=sys.stderr)
    if args.json:
        skipped = [{"row": row, "reason": reason} for row, reason in plan.skipped]
        print(json.dumps({**plan.counts, "skipped": skipped, "warnings": warnings}))
    else:
        _summarize(plan, dry_run=args.dry_run)


def _progress(done: int, total: int) -> None:
    if total >= 500 and sys.stderr.isatty():
        end = "\n" if done == total else ""
        print(f"\r{done:,} of {total:,} sessions", end=end, file=sys.stderr)


def _summarize(plan: "Plan", *, dry_run: bool) -> None:
    for row, reason in plan.skipped:
        print(f"Row {row} skipped: {reason}.")
    print(
        "Results: {results} added, {already_present} already present.\n"
        "Sessions: {sessions} added, {sessions_updated} updated.\n"
        "Goals: {goals_created} added.".format(**plan.counts)
    )
    if dry_run:
        print("This was a dry run: nothing was stored.")
