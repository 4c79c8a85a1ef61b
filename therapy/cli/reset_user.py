import argparse

from therapy.cli.add_user import ask_for_password
from therapy.cli.arguments import user_named
from therapy.cli.errors import BadInput
from therapy.cli.startup import open_database

HELP = (
    "Let a locked-out user back in: set a new password (from a prompt or DEFTDECK_PASSWORD), "
    "lift any lockout and remove the authenticator app."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the user name that she signs in with")
    parser.add_argument("--enable", action="store_true", help="also enable a disabled user")


def run(args: argparse.Namespace) -> None:
    open_database(args.data_dir)
    print(reset(args.name, enable=args.enable))


def reset(name: str, *, enable: bool = False, from_window: str | None = None) -> str:
    """`from_window` is the password, if it was typed in the app's window."""
    from django.core.exceptions import ValidationError
    from django.db import transaction

    from therapy.accounts import services
    from therapy.accounts.models import Role, User
    from therapy.audit import services as audit

    if not (user := user_named(name)):
        admins = User.objects.filter(role=Role.ADMIN).values_list("username", flat=True)
        raise BadInput(f"there is no user {name!r}. Admins: {', '.join(admins) or 'none yet'}")
    if not (user.is_active or enable):
        raise BadInput(f"{user.username} is disabled; add --enable to let this user back in")
    password = ask_for_password() if from_window is None else from_window
    had_authenticator = bool(user.authenticator_key)
    action = "user.reset_password" if from_window is None else "user.reset_in_window"
    try:
        with transaction.atomic():
            services.reset_password(member=user, password=password, is_temporary=False)
            services.remove_authenticator(member=user)
            audit.record(None, action, member=user.pk)
            if had_authenticator:
                audit.record(None, "user.reset_authenticator", member=user.pk)
            if not user.is_active:
                services.enable(member=user)
                audit.record(None, "user.enable", member=user.pk)
    except ValidationError as error:
        raise BadInput(f"cannot reset {user.username}. {' '.join(error.messages)}") from error
    removed = " The authenticator app is removed." if had_authenticator else ""
    return f"{user.username} can sign in with the new password.{removed}"
