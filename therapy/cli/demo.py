import argparse
import re
import sys
from pathlib import Path

from therapy.cli.arguments import whole_number
from therapy.cli.errors import BadInput
from therapy.cli.progress_bar import terminal_progress
from therapy.cli.startup import open_database
from therapy.config import data_folder

HELP = "Fill an empty data folder with a fictional caseload."

_CLIENTS, _YEARS, _SEED = 8, 0.2, 1
_MOST_CLIENTS, _MOST_YEARS = 500, 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--clients",
        type=whole_number(1, _MOST_CLIENTS),
        default=_CLIENTS,
        metavar="N",
        help="children on the demo therapist's caseload (default: %(default)s)",
    )
    parser.add_argument(
        "--years",
        type=_years,
        default=_YEARS,
        metavar="Y",
        help="years of history, such as 0.5 or 10 (default: %(default)s)",
    )
    parser.add_argument(
        "--seed",
        type=whole_number(0, 10**18 - 1),
        default=_SEED,
        metavar="N",
        help="the same seed on the same date gives the same history (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> None:
    folder = data_folder.locate(args.data_dir, demo=True)
    if _holds_other_files(folder):
        raise BadInput(f"{folder} is not empty; choose an empty folder with --data-dir")
    open_database(args.data_dir, demo=True)
    _fill(args.clients, args.years, args.seed)
    same_folder = " with the same --data-dir" if args.data_dir else ""
    print(f"Made a demo in {folder}. To open it, run `deftdeck serve --demo`{same_folder}.")


def ensure_demo() -> None:
    """Fills an empty database, brings a demo up to today, and refuses real records."""
    from django.core.exceptions import ObjectDoesNotExist, ValidationError

    from therapy import demo
    from therapy.accounts.models import Clinic

    if not Clinic.load().is_demo:
        _fill(_CLIENTS, _YEARS, _SEED)
        return
    try:
        with terminal_progress():
            demo.catch_up()
    except (ObjectDoesNotExist, ValidationError) as error:
        # A visitor may have changed anything. The demo is still worth serving as it is.
        reason = " ".join(error.messages) if isinstance(error, ValidationError) else error
        print(f"Warning: the demo was not brought up to today: {reason}", file=sys.stderr)


def _fill(clients: int, years: float, seed: int) -> None:
    from django.conf import settings
    from django.db import transaction

    from therapy import demo
    from therapy.accounts.models import Clinic

    with transaction.atomic(), terminal_progress():
        if demo.holds_records():
            held = "a demo" if Clinic.load().is_demo else "real records"
            raise BadInput(
                f"the data folder {settings.DATA_DIR} already holds {held}; "
                "choose an empty folder with --data-dir"
            )
        demo.fill(clients=clients, years=years, seed=seed)


def _holds_other_files(folder: Path) -> bool:
    """A folder with a database is judged by its records: an interrupted run leaves an empty one."""
    try:
        names = {path.name for path in folder.iterdir() if not path.name.startswith(".")}
    except OSError:
        return False  # opening the database says what is wrong, if anything is
    return bool(names - {"lost+found"}) and not names & {
        data_folder.SECRET_KEY,
        data_folder.DATABASE,
    }


def _years(text: str) -> float:
    if re.fullmatch(r"[0-9]+\.?[0-9]*|\.[0-9]+", text) and float(text) <= _MOST_YEARS:
        return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to {_MOST_YEARS}")
