"""Arguments that several commands share."""

import argparse
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import IO, TYPE_CHECKING

from therapy import files
from therapy.cli.errors import BadInput
from therapy.config import data_folder

if TYPE_CHECKING:
    from therapy.accounts.models import User
    from therapy.clients.models import Client


def iso_date(text: str) -> date:
    # Here, so that a command with no dates does not wait for Django's forms to load.
    from therapy.accounts.fields import EARLIEST, LATEST

    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d{2}-\d{2}", text):
            if EARLIEST <= (day := date.fromisoformat(text)) <= LATEST:
                return day
            years = f"from {EARLIEST.year} to {LATEST.year}"
            raise argparse.ArgumentTypeError(f"check the year of {text!r}: it must be {years}")
    raise argparse.ArgumentTypeError(f"{text!r} is not a date in the form YYYY-MM-DD")


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if re.fullmatch(r"[0-9]{1,18}", text) and least <= int(text) <= most:
            return int(text)
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most}")

    return parse


def add_period(parser: argparse.ArgumentParser) -> None:
    for flag, name, which in (("--from", "start", "first"), ("--to", "end", "last")):
        text = f"the period's {which} day, as YYYY-MM-DD"
        parser.add_argument(flag, dest=name, required=True, type=iso_date, metavar="D", help=text)


def check_period(args: argparse.Namespace) -> None:
    if args.end < args.start:
        raise BadInput(
            f"the period ends before it starts: --to {args.end} is before --from {args.start}"
        )


def find_client(identifier: str) -> "Client":
    from therapy.clients.queries import client_by_any_id

    if identifier.isprintable() and (client := client_by_any_id(identifier)):
        return client
    raise BadInput(f"no client has the id {identifier!r}")


def user_named(name: str) -> "User | None":
    from therapy.accounts.models import User

    named = User.objects.filter(username__iexact=User.normalize_username(name))
    return named.first() if name.isprintable() else None


def find_user(name: str) -> "User":
    if user := user_named(name):
        return user
    raise BadInput(f"there is no user named {name!r}")


def out_file(args: argparse.Namespace, *, example: str) -> Path:
    """Where `--out` points, unless nothing can or may be written there."""
    path, folder = Path(os.path.realpath(args.out)), data_folder.locate(args.data_dir).resolve()
    with _writing(args.out):
        if args.out.endswith(("/", os.sep)) or (path.exists() and not path.is_file()):
            cause = f"--out must name a file, such as {example}"
        elif not path.parent.is_dir():
            cause = f"there is no folder {path.parent}"
        elif folder in path.parents and _is_ours(path, folder):
            cause = "Deftdeck keeps its own data under that name"
        elif path.exists() and not os.access(path, os.W_OK):
            cause = "the file is read-only"
        else:
            return path
    raise BadInput(f"cannot write {args.out}: {cause}")


def _is_ours(path: Path, folder: Path) -> bool:
    from therapy.backup import retention
    from therapy.tablets import authority

    top = path.relative_to(folder).parts[0]
    return (
        top.startswith((data_folder.DATABASE, data_folder.SECRET_KEY, "."))
        or top == authority.FOLDER
        or any(each.path == path for each in retention.copies_in(path.parent))
    )


@contextmanager
def replacing(args: argparse.Namespace, *, example: str) -> Iterator[IO[bytes]]:
    """The file for `--out`, which appears only once it is whole. Only its owner can read it."""
    with _writing(args.out), files.replacing(out_file(args, example=example)) as file:
        yield file


@contextmanager
def _writing(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"cannot write {name}: {error.strerror}") from error
