import argparse
import sys
from typing import TYPE_CHECKING

from therapy.cli.arguments import add_period, check_period, find_client, find_user, replacing
from therapy.cli.errors import BadInput
from therapy.cli.progress_bar import terminal_progress
from therapy.cli.startup import open_database
from therapy.jobs.progress import counted
from therapy.reports.kinds import DEFAULT_EDITION, DEFAULT_KIND, EDITIONS, KINDS, prints_notes

if TYPE_CHECKING:
    from therapy.clients.models import Client

HELP = "Write one child's report, or everyone's, as one PDF; or the service log as a sheet."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    who = parser.add_mutually_exclusive_group(required=True)
    who.add_argument("--client", metavar="ID", help="the school's or clinic's id, or the UUID")
    who.add_argument(
        "--all", action="store_true", help="every child; a progress report omits the discharged"
    )
    add_period(parser)
    parser.add_argument("--kind", choices=KINDS, default=DEFAULT_KIND, help="default: %(default)s")
    parser.add_argument(
        "--edition", choices=EDITIONS, help=f"of a progress report; default: {DEFAULT_EDITION}"
    )
    parser.add_argument(
        "--language", metavar="en|es", help="of the family edition; default: each child's own"
    )
    parser.add_argument(
        "--notes",
        action=argparse.BooleanOptionalAction,
        help="notes and remarks in a progress report; default: in the clinical edition only",
    )
    parser.add_argument(
        "--user", metavar="NAME", help="for a sheet: only this user's children, in her columns"
    )
    parser.add_argument(
        "--out",
        required=True,
        metavar="FILE",
        help="a PDF; with --kind service-log, a name ending in .csv or .xlsx gives the flat sheet",
    )


def run(args: argparse.Namespace) -> None:
    check_period(args)
    if args.kind == "notes" and args.notes is False:
        raise BadInput("--no-notes would leave nothing in --kind notes; drop one of the two")
    if args.edition and args.kind != "progress":
        raise BadInput(f"--kind {args.kind} has no editions; drop --edition")
    edition = args.edition or DEFAULT_EDITION
    if args.language is not None and edition != "family":
        raise BadInput("only the family edition has a language; add --edition family")
    wants_notes = EDITIONS[edition] if args.notes is None else args.notes
    is_sheet = args.out.lower().endswith((".csv", ".xlsx"))
    if is_sheet and args.kind != "service-log":
        raise BadInput("only the service log can be a sheet; add --kind service-log")
    if args.user is not None and not is_sheet:
        raise BadInput("--user is for the service sheet; end --out in .csv or .xlsx")
    open_database(args.data_dir)
    if is_sheet:
        _write_sheet(args)
        return

    from therapy.clients.models import Language
    from therapy.reports.services import make_pdf, record_printing
    from therapy.reports.subject import Edition, Subject, sole_therapist

    if args.language not in (None, *Language.values):
        raise BadInput(f"--language must be one of: {', '.join(Language.values)}")
    subjects = [
        Subject(
            client=client,
            start=args.start,
            end=args.end,
            with_notes=prints_notes(args.kind, wanted=wants_notes),
            edition=Edition(edition),
            asked_language=args.language or "",
            signer=sole_therapist(client),
        )
        for client in _clients(args)
    ]
    with replacing(args, example="report.pdf") as file, terminal_progress():
        pdf = make_pdf(args.kind, counted(subjects, "Writing the reports", every=1))
        file.write(pdf.content)
        file.flush()
        record_printing(user=None, kind=args.kind, subjects=subjects)
    for subject, warning in pdf.warnings:
        identifier = subject.client.external_id or subject.client.pk
        print(f"deftdeck report: warning: client {identifier}: {warning}", file=sys.stderr)
    print(f"Wrote {len(subjects)} {'report' if len(subjects) == 1 else 'reports'} to {args.out}.")


def _write_sheet(args: argparse.Namespace) -> None:
    from therapy.clients.models import Client
    from therapy.elsewhere.columns import columns_of
    from therapy.elsewhere.models import DateStyle, DistrictFormat
    from therapy.elsewhere.sheet import write_service_sheet

    clients, district = Client.objects.all(), DistrictFormat(dates=DateStyle.ISO)
    if args.user is not None:
        user = find_user(args.user)
        clients, district = clients.visible_to(user), DistrictFormat.of(user)
    if args.client is not None:
        clients = clients.filter(pk=find_client(args.client).pk)
        if not clients:
            raise BadInput(f"client {args.client!r} is not on the caseload of {args.user!r}")
    if args.notes is False:
        kept = [each for each in columns_of(district) if not each.is_prose]
        if not kept:
            raise BadInput("--no-notes would leave none of this user's columns")
        district.columns = [{"key": each.key, "heading": str(each.heading)} for each in kept]
    with replacing(args, example="services.csv") as file:
        count = write_service_sheet(
            file,
            user=None,
            clients=clients,
            start=args.start,
            end=args.end,
            district=district,
            workbook=args.out.lower().endswith(".xlsx"),
        )
    print(f"Wrote {count} {'visit' if count == 1 else 'visits'} to {args.out}.")


def _clients(args: argparse.Namespace) -> "list[Client]":
    from therapy.clients.models import Client
    from therapy.elsewhere.sheet import visits_of
    from therapy.schedule.minutes import owed_among

    if args.client is not None:
        return [find_client(args.client)]
    everyone, clients = Client.objects.all(), Client.objects.current()
    # A child who has since been discharged still had her visits, and was owed her minutes.
    if args.kind != "progress":
        seen = visits_of(everyone, args.start, args.end)
        clients |= everyone.filter(pk__in=seen.values("client"))
    if args.kind == "service-log":
        clients |= owed_among(everyone, args.start, args.end)
    if not clients:
        raise BadInput("there are no clients to report on: none is stored, or all are discharged")
    return list(clients)
