import argparse
import getpass
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from therapy.backup import policy
from therapy.backup.errors import BackupError, trouble_behind
from therapy.cli.arguments import out_file
from therapy.cli.errors import BadInput
from therapy.cli.progress_bar import terminal_progress
from therapy.cli.startup import open_database

HELP = "Write a whole, consistent copy of the records. The server may keep running."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="FILE")
    parser.add_argument(
        "--encrypt",
        action="store_true",
        help=f"ask for a passphrase; {policy.PASSPHRASE_VARIABLE} encrypts without asking",
    )


def run(args: argparse.Namespace) -> None:
    path = out_file(args, example="records.backup")
    passphrase = ask_for_passphrase(is_new=True) if args.encrypt else policy.passphrase()
    open_database(args.data_dir)

    from django.db import connections

    from therapy.audit import services as audit
    from therapy.backup import schema, services

    if holds_records := schema.holds_records(connections["default"]):
        with _even_on_a_full_disk():
            audit.record(None, "backup.make", encrypted=bool(passphrase))
    try:
        with terminal_progress():
            services.write_backup(path=path, passphrase=passphrase)
    except BackupError as error:
        raise BadInput(str(error)) from error
    with _even_on_a_full_disk():
        services.note_file(path=path, passphrase=passphrase)
    print(f"Backed up to {args.out}, {'encrypted' if passphrase else 'not encrypted'}.")
    if not holds_records:
        print("Warning: the database holds no records. Is it the right one?", file=sys.stderr)


@contextmanager
def _even_on_a_full_disk() -> Iterator[None]:
    from django.db import DatabaseError

    try:
        yield
    except DatabaseError as error:
        if not (trouble := trouble_behind(error)):
            raise
        print(f"Warning: the database could not note this: {trouble.value}.", file=sys.stderr)


def ask_for_passphrase(*, is_new: bool) -> str:
    if given := policy.passphrase():
        return given
    if not sys.stdin.isatty():
        raise BadInput(
            f"there is no terminal to ask for the passphrase: set {policy.PASSPHRASE_VARIABLE}"
        )
    try:
        typed = getpass.getpass("Passphrase: ")
        if is_new and len(typed) < policy.SHORTEST_PASSPHRASE:
            raise BadInput(f"a passphrase needs {policy.SHORTEST_PASSPHRASE} characters or more")
        if is_new and getpass.getpass("Passphrase again: ") != typed:
            raise BadInput("the two passphrases differ")
    except EOFError as error:
        raise BadInput("no passphrase was given") from error
    return typed
