import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from therapy.cli.importing import add_import_arguments, read_file, refusing, report
from therapy.cli.startup import open_database

if TYPE_CHECKING:
    from therapy.imports.results.changes import ResultChanges
    from therapy.imports.sheet import Sheet

HELP = "Bring in past results from a spreadsheet, or from an export's data.csv."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_import_arguments(parser)
    parser.add_argument(
        "--skip-unknown",
        action="store_true",
        help="skip the rows of children who are not here, instead of refusing the file",
    )
    parser.add_argument(
        "--ignore-column",
        action="append",
        default=[],
        metavar="HEADER",
        help="leave out a column that is not understood, instead of refusing the file",
    )
    parser.add_argument(
        "--second-sessions",
        action="store_true",
        help="count a session on a day that has a logged visit as another visit, not the same one",
    )
    for way in ("higher", "lower"):
        parser.add_argument(
            f"--{way}-is-better",
            action="append",
            default=[],
            dest=way,
            metavar="GOAL",
            help=f"for a new goal that is a time or a count, a {way} figure is better",
        )


def run(args: argparse.Namespace) -> None:
    data = read_file(args.file)
    open_database(args.data_dir)

    from therapy.imports.results.sheet import is_export, read_sheet

    with refusing(args.file):
        sheet = read_sheet(
            data,
            args.ignore_column,
            are_second=args.second_sessions,
            higher=args.higher,
            lower=args.lower,
        )
        del data
        plan = _bring_in(sheet, args)
    if sheet.unused_headers and not is_export(sheet.headers):
        plan.warnings.insert(0, f"Columns ignored: {', '.join(sheet.unused_headers)}.")
    report(args, plan, plan.counts, _summary(plan))


def _bring_in(sheet: "Sheet", args: argparse.Namespace) -> "ResultChanges":
    from therapy.imports.children import Choice
    from therapy.imports.problems import BadFile, HasStrangers, Problem
    from therapy.imports.results.plan import plan_import
    from therapy.imports.results.services import import_results

    choice = Choice(skip_strangers=args.skip_unknown)
    try:
        if args.dry_run:
            return plan_import(sheet, user=None, order=args.date_order, choice=choice)
        return import_results(user=None, sheet=sheet, order=args.date_order, choice=choice)
    except HasStrangers as error:
        hint = Problem("To leave out the children who are not here, add --skip-unknown.")
        refusal = BadFile(error.problems)
        refusal.problems.append(hint)
        raise refusal from error


def _summary(plan: "ResultChanges") -> Iterator[str]:
    from therapy.imports.results.wording import skipped_by_reason

    for line in skipped_by_reason(plan.skipped):
        yield f"Skipped. {line}"
    yield (
        "Results: {results} added, {already_present} already present.\n"
        "Sessions: {sessions} added, {sessions_updated} updated.\n"
        "Goals: {goals_created} added.".format(**plan.counts)
    )
    for key, label in (
        ("missed", "Missed visits added"),
        ("replaced", "Results replaced"),
        ("targets_corrected", "Targets corrected"),
    ):
        if plan.counts[key]:
            yield f"{label}: {plan.counts[key]}."
