import argparse
import os
import socket
import sys

from therapy.cli import demo
from therapy.cli.arguments import whole_number
from therapy.cli.errors import BadInput
from therapy.cli.startup import open_database

HELP = "Run the server."

_EVERY_ADDRESS = ("0.0.0.0", "::")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--demo", action="store_true", help="serve a fictional caseload")
    parser.add_argument(
        "--host", help="where to listen: 0.0.0.0 lets a tablet in (default: this machine only)"
    )
    parser.add_argument("--port", type=whole_number(1, 65535), default=8000, metavar="N")
    parser.add_argument("--workers", type=whole_number(1, 64), default=1, metavar="N")


def run(args: argparse.Namespace) -> None:
    from therapy.site import server

    try:
        address = server.resolve(args.host or "127.0.0.1", args.port)
    except server.CannotListen as error:
        raise BadInput(str(error)) from error
    if args.host:
        # A tablet may know this machine by any name. No link is ever built from that name.
        os.environ.setdefault("DEFTDECK_ALLOWED_HOSTS", "*")
    open_database(args.data_dir, demo=args.demo)
    if args.demo:
        demo.ensure_demo()
    _announce(address, args.port)

    from django.db import connections

    connections.close_all()  # the workers are forked, and must not share one
    server.run(address, args.port, args.workers)


def _announce(address: str, port: int) -> None:
    from django.conf import settings

    from therapy.accounts import demo as accounts
    from therapy.accounts import setup_code
    from therapy.accounts.models import Clinic, User

    here = "127.0.0.1" if address in _EVERY_ADDRESS else address
    lines = [f"Deftdeck is at {_url(here, port)} (Ctrl+C stops it)"]
    if address in _EVERY_ADDRESS:
        lines.append(f"From a tablet on this network: {_url(_network_name(), port)}")
    lines.append(f"Data folder: {settings.DATA_DIR}")
    if Clinic.load().is_demo:
        lines.append(f"Sign in as demo, with the password {accounts.PASSWORD}")
    elif not User.objects.exists():
        lines.append(f"Set-up code, for setting up from another device: {setup_code.current()}")
    print(*lines, sep="\n", flush=True)
    if not setup_code.is_loopback(address):
        print(
            "Warning: this is plain http, which is not encrypted. Anyone on this network can read "
            "passwords and records as they pass. Use it only on a network that you trust.",
            file=sys.stderr,
            flush=True,
        )


def _network_name() -> str:
    name = socket.gethostname()
    try:
        addresses = socket.gethostbyname_ex(name)[2]
    except OSError:
        addresses = []
    outward = (address for address in addresses if not address.startswith("127."))
    return next(outward, f"{name.partition('.')[0]}.local")


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
