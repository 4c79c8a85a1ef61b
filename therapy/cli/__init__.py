"""The `deftdeck` command.

Each command is a module with `HELP`, `add_arguments(parser)` and `run(args)`. One that needs the
database calls `open_database` first, and imports models only after that.
"""

import argparse
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from therapy.backup.errors import trouble_behind
from therapy.cli.errors import BadInput, Damage

_COMMANDS = (
    "app",
    "serve",
    "demo",
    "add-user",
    "reset-user",
    "simulate",
    "import-roster",
    "import-goals",
    "import-data",
    "undo-import",
    "progress",
    "report",
    "export",
    "backup",
    "restore",
    "verify",
)


def main(argv: Sequence[str] | None = None) -> int:
    # A Windows program that has no console has no streams either.
    sys.stdin = sys.stdin or io.StringIO()
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's encoding lacks must not end the command.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Python 3.11 looks for cycles after every 700 new objects, and one page makes thousands.
    gc.set_threshold(10_000)
    args = _parser().parse_args(argv)
    try:
        args.run(args)
    except BadInput as error:
        print(f"deftdeck {args.command}: {error}", file=sys.stderr)
        return 2
    except Damage as error:
        print(f"deftdeck {args.command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough; stop Python from flushing into it again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if not (trouble := trouble_behind(error)):
            raise
        print(f"deftdeck {args.command}: stopped, because {trouble.value}", file=sys.stderr)
        return 2
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="deftdeck", description="An activity tracker for occupational therapists."
    )
    parser.add_argument("--version", action="version", version=f"deftdeck {version('deftdeck')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in _COMMANDS:
        module = importlib.import_module(f"therapy.cli.{name.replace('-', '_')}")
        # No abbreviated flags: a later flag could change what one means.
        command = commands.add_parser(
            name, help=module.HELP, description=module.HELP, allow_abbrev=False
        )
        module.add_arguments(command)
        command.add_argument(
            "--data-dir",
            metavar="DIR",
            help="the data folder (default: DEFTDECK_DATA_DIR, else your user's data folder)",
        )
        command.set_defaults(run=module.run)
    return parser
