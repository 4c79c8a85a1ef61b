"""What `backup` and `restore` share."""

import getpass
import sys
from collections.abc import Callable

from therapy.backup import policy
from therapy.cli.errors import BadInput


def passphrase(*, is_new: bool) -> str:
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


def progress(doing: str) -> Callable[[int, int], None] | None:
    def show(done: int, total: int) -> None:
        end = "\n" if done == total else ""
        print(f"\r{doing}: {100 * done // total}%", end=end, file=sys.stderr, flush=True)

    return show if sys.stderr.isatty() else None
