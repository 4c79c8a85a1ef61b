import argparse
import getpass
import os
import sys

from therapy.cli.errors import BadInput
from therapy.cli.startup import open_database

HELP = "Add someone who can sign in. The password comes from a prompt or DEFTDECK_PASSWORD."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the user name to sign in with")
    parser.add_argument("--role", required=True, choices=["admin", "therapist", "assistant"])
    parser.add_argument("--full-name", default="", help="as printed on reports")
    parser.add_argument("--credentials", default="", help="such as OTR/L")


def run(args: argparse.Namespace) -> None:
    password = ask_for_password()
    open_database(args.data_dir)

    from django.core.exceptions import ValidationError
    from django.db import transaction

    from therapy.accounts.services import create_user
    from therapy.audit import services as audit

    try:
        with transaction.atomic():
            user = create_user(
                username=args.name,
                password=password,
                role=args.role,
                full_name=args.full_name,
                credentials=args.credentials,
            )
            audit.record(None, "user.add", added=user.pk, role=user.role)
    except ValidationError as error:
        raise BadInput(f"cannot add {args.name!r}. {' '.join(error.messages)}") from error
    print(f"Added {user.username} as {user.role}.")


def ask_for_password() -> str:
    if password := os.environ.get("DEFTDECK_PASSWORD"):
        return password
    if not sys.stdin.isatty():
        raise BadInput("there is no terminal to ask for a password: set DEFTDECK_PASSWORD")
    try:
        password, again = getpass.getpass(), getpass.getpass("Password again: ")
    except EOFError as error:
        raise BadInput("no password was given") from error
    if password != again:
        raise BadInput("the two passwords differ")
    return password
