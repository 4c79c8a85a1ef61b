import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from therapy.cli import demo
from therapy.cli.arguments import whole_number
from therapy.cli.errors import BadInput
from therapy.cli.startup import open_database, start_django
from therapy.config import data_folder
from therapy.tablets.addresses import USUAL_PORT

if TYPE_CHECKING:
    from therapy.config.running import Running
    from therapy.tablets.serving import Serving

HELP = "Run the server."

# A tablet keeps pages and trust for each port, so the demo must not use the real one's.
PORT, DEMO_PORT = USUAL_PORT, USUAL_PORT + 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--demo", action="store_true", help="serve a fictional caseload")
    parser.add_argument("--lan", action="store_true", help="serve tablets, over HTTPS")
    parser.add_argument(
        "--host", help="where to listen (default: this machine only; with --lan, every address)"
    )
    parser.add_argument(
        "--port",
        type=whole_number(1, 65535),
        metavar="N",
        help=f"default: {PORT}, or {DEMO_PORT} for a demo over HTTPS",
    )
    parser.add_argument("--workers", type=whole_number(1, 64), default=1, metavar="N")
    parser.add_argument(
        "--tls-cert", metavar="FILE", help="serve HTTPS with your own certificate and chain (PEM)"
    )
    parser.add_argument(
        "--tls-key", metavar="FILE", help="its private key (default: in the certificate's file)"
    )


def run(args: argparse.Namespace) -> None:
    from therapy.config import server
    from therapy.tablets.pem import CertificateProblem

    if args.tls_key and not args.tls_cert:
        raise BadInput("--tls-key needs --tls-cert, the certificate that the key belongs to")
    try:
        _serve(args)
    except (server.CannotListen, CertificateProblem) as error:
        raise BadInput(str(error)) from error


def _serve(args: argparse.Namespace) -> None:
    from django.db import connections

    from therapy.cli import serve_beside, serve_https
    from therapy.config import running, server

    https = _speaks_https(args)
    args.port = args.port or (DEMO_PORT if args.demo and https else PORT)
    folder = data_folder.locate(args.data_dir, demo=args.demo)
    name = os.environ.get(running.APP_VARIABLE, running.SERVER)
    # Several servers may share a PostgreSQL database.
    is_shared = os.environ.get("DATABASE_URL") and not running.under_app()
    this = running.Running(folder, f"{name}-{args.port}" if is_shared else name)
    if this.is_running():
        raise _already_running(this)
    own_certificate = serve_https.check(args) if https else None
    address = _free_address(args, folder, https=https)
    if args.host or https:
        # A tablet may know this machine by any name.
        os.environ.setdefault("DEFTDECK_ALLOWED_HOSTS", "*")
    if https:
        os.environ["DEFTDECK_HTTPS"] = "1"
    if args.demo:
        os.environ["DEFTDECK_INTERNAL_DEMO"] = "1"
    start_django(folder)
    window = running.Running(folder, running.WINDOW)

    def must_stop() -> bool:
        return this.was_asked("stop") or (running.under_app() and not window.is_running())

    with _alone(this), ExitStack() as beside:
        open_database(args.data_dir, demo=args.demo)
        if args.demo and name == running.SERVER:
            demo.ensure_demo()
        serving, renewal = (
            serve_https.start(args, address, own_certificate) if https else (None, None)
        )
        url, password = _url(address, args.port, serving), _demo_password(address)
        if name == running.SERVER:
            for companion in serve_beside.COMPANIONS:
                beside.enter_context(companion())
        this.publish(url=url, serving=serving and asdict(serving), demo_password=password)
        _announce(url, address, serving, password)
        connections.close_all()  # the workers are forked, and must not share one
        server.run(address, args.port, args.workers, renewal, must_stop)


def _speaks_https(args: argparse.Namespace) -> bool:
    from therapy.tablets import addresses

    if args.lan or args.tls_cert:
        return True
    public_url, always_tls = map(os.environ.get, ("DEFTDECK_PUBLIC_URL", "DEFTDECK_HTTPS"))
    has_proxy = (public_url or "").strip() or always_tls == "1"
    return not (has_proxy or addresses.is_loopback(addresses.plain(args.host or "localhost")))


def _free_address(args: argparse.Namespace, folder: Path, *, https: bool) -> str:
    from therapy.config import server
    from therapy.tablets import addresses, authority

    # A machine often cannot look up its own .local name, or finds only loopback under it.
    is_own_name = addresses.plain(args.host) == addresses.local_name() if args.host else args.lan
    try:
        host = "0.0.0.0" if https and is_own_name else args.host or "127.0.0.1"
        return server.resolve(host, args.port)
    except server.PortInUse as error:
        if https or (folder / authority.FOLDER).exists():
            raise BadInput(f"{error}; stop that program, as tablets keep to one port") from error
        raise BadInput(f"{error}; stop that program, or choose another with --port") from error


@contextmanager
def _alone(this: "Running") -> Iterator[None]:
    from therapy.config.running import AlreadyRunning

    try:
        with this.claim():
            yield
    except AlreadyRunning as error:
        raise _already_running(this) from error


def _already_running(this: "Running") -> BadInput:
    url = this.facts().get("url")
    where = f"at {url}" if url else "and will be ready soon"
    return BadInput(f"Deftdeck is already running on this data folder, {where}")


def _url(address: str, port: int, serving: "Serving | None") -> str:
    from therapy.tablets import addresses

    here = addresses.from_here(address)
    return serving.app_url(serving.own_host(here)) if serving else addresses.url("http", here, port)


def _demo_password(address: str) -> str | None:
    from django.conf import settings

    from therapy.accounts import demo as accounts
    from therapy.accounts.models import Clinic
    from therapy.config import running
    from therapy.tablets import addresses

    if not Clinic.load().is_demo:
        return None
    has_proxy = settings.HOSTING.public_url or settings.HOSTING.is_always_tls
    is_local = addresses.is_loopback(address) and not has_proxy
    # The window can let tablets in at any time.
    is_published = is_local and not running.under_app()
    password = accounts.PASSWORD if is_published else accounts.own_password()
    accounts.use_password(password, is_shown=is_local)
    return password


def _announce(url: str, address: str, serving: "Serving | None", demo_password: str | None) -> None:
    from django.conf import settings

    from therapy.accounts import setup_code
    from therapy.accounts.models import User
    from therapy.cli.serve_https import tablet_lines
    from therapy.tablets import addresses

    public_url = settings.HOSTING.public_url
    lines = [f"Deftdeck is at {url} (Ctrl+C stops it)"]
    if serving:
        lines += ["", *tablet_lines(serving), ""]
    elif addresses.is_loopback(address) and not public_url:
        lines.append("To use a tablet, start it with --lan")
    lines.append(f"Data folder: {settings.DATA_DIR}")
    if demo_password:
        lines.append(f"Sign in as demo, with the password {demo_password}")
    elif not User.objects.exists():
        lines.append(f"Set-up code, for setting up from another device: {setup_code.current()}")
    print(*lines, sep="\n", flush=True)
    if not serving and not addresses.is_loopback(address):
        print(
            "Warning: this is plain http, which is not encrypted. Let only the proxy reach it.",
            file=sys.stderr,
            flush=True,
        )
