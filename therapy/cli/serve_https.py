"""The part of `serve` that chooses a certificate, and prints how to connect a tablet."""

import argparse
import dataclasses
import io
import os
import sys
import textwrap
import threading
from datetime import UTC, datetime
from pathlib import Path

import segno
from django.conf import settings

from therapy.tablets import addresses, authority, certificates
from therapy.tablets.announcing import Announcer
from therapy.tablets.certificates import OwnCertificate, Renewal
from therapy.tablets.serving import Serving
from therapy.tablets.welcome import WelcomeServer

_TRUST_STEPS = (
    "iPad: download the authority in Safari. Settings > Profile Downloaded > Install. Then "
    "Settings > General > About > Certificate Trust Settings, and turn it on.",
    "Android: download the authority. In Settings, search for 'CA certificate', choose "
    "Install anyway, and pick the file.",
    "Chromebook: download the authority. In Chrome's Settings, search for 'Manage certificates', "
    "and import the file as an authority for websites.",
)


def check(args: argparse.Namespace) -> OwnCertificate | None:
    """Finds a wrong file or host before anything is made. Returns the clinic's own certificate."""
    if args.tls_cert:
        certificate_file = Path(args.tls_cert).expanduser().absolute()
        key_file = Path(args.tls_key or args.tls_cert).expanduser().absolute()
        own = OwnCertificate(certificate_file, key_file, host=_named_host(args))
        own.refresh(datetime.now(UTC))
        return own
    if host := _named_host(args):
        certificates.check_host(host)
    return None


def start(
    args: argparse.Namespace, listening: str, own: OwnCertificate | None
) -> tuple[Serving, Renewal]:
    serving = Serving(listening, args.port, _named_host(args))
    if own:
        serving = dataclasses.replace(serving, own_certificate_file=str(own.certificate_file))
        renewal = Renewal(own, lambda: print("The new certificate is in use.", flush=True))
    else:
        local = certificates.LocalCertificate(
            settings.DATA_DIR, listening=listening, host=serving.host
        )
        local.refresh(datetime.now(UTC))
        serving = _open_welcome_port(serving)
        announcer = Announcer(str(serving.announced_host()), listening=listening, port=args.port)
        threading.Thread(target=announcer.follow, daemon=True).start()
        renewal = Renewal(local, lambda: _announce_renewal(serving))
    serving.publish()
    return serving, renewal


def _named_host(args: argparse.Namespace) -> str | None:
    host = addresses.plain(args.host or "")
    return host if host not in ("", *addresses.EVERY_ADDRESS) else None


def _open_welcome_port(serving: Serving) -> Serving:
    welcoming = dataclasses.replace(serving, welcome_port=serving.port + 1)
    try:
        server = WelcomeServer(welcoming)
    except (OSError, OverflowError):
        print(
            f"Warning: port {welcoming.welcome_port}, for the set-up page, is not free. A new "
            "tablet will warn that the page is not private: go on past that.",
            file=sys.stderr,
            flush=True,
        )
        return serving
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=server.socket.close)
    threading.Thread(target=server.serve_forever, args=(60,), daemon=True).start()
    return welcoming


def _announce_renewal(serving: Serving) -> None:
    heading = "The certificate was renewed. Tablets that trust the authority need do nothing."
    print("", heading, *tablet_lines(serving), sep="\n", flush=True)


def tablet_lines(serving: Serving) -> list[str]:
    hosts = serving.tablet_hosts()
    lines = _where_to_begin(serving, hosts) if hosts else [_why_unreachable(serving)]
    if serving.welcome_port:
        here = serving.own_host(addresses.from_here(serving.listening))
        lines.append(f"This computer's browser needs setting up too: {serving.first_url(here)}")
    if certificate := serving.authority_certificate():
        lines += ["", f"Trust '{authority.name_of(certificate)}' once on each tablet."]
        for step in _TRUST_STEPS:
            lines += textwrap.wrap(step, 79, initial_indent="  ", subsequent_indent="    ")
        lines.append("Its SHA-256 fingerprint, which the tablet must show too:")
        lines.append("  " + " ".join(authority.fingerprint_lines(certificate)))
    return lines


def _where_to_begin(serving: Serving, hosts: list[str]) -> list[str]:
    first, *others = hosts
    lines = ["To set up a tablet on this network, point its camera here:"]
    lines += _qr_code(serving.first_url(first))
    lines.append(f"Or open {serving.first_url(first)}")
    lines += [f"If that is not found: {serving.first_url(host)}" for host in others]
    lines.append(f"Once set up, a tablet uses {serving.app_url(first)} (https, not http)")
    return lines


def _why_unreachable(serving: Serving) -> str:
    if addresses.is_loopback(serving.listening):
        return "Only this machine can connect. For tablets, use --lan and leave out --host."
    if serving.own_certificate_file:
        return "On a tablet, open this machine by a name that the certificate covers."
    return "This machine has no local name or private address yet. Join the tablet's network."


def _qr_code(url: str) -> list[str]:
    drawn = io.StringIO()
    code = segno.make_qr(url)
    try:
        "▀▄█".encode(sys.stdout.encoding or "ascii")
    except UnicodeEncodeError:
        return [
            "".join("  " if dark else "##" for dark in row) for row in code.matrix_iter(border=2)
        ]
    code.terminal(drawn, compact=True, border=2)
    # The blocks are the light squares, so a light terminal would show the code inverted.
    before, after = ("\x1b[97;40m", "\x1b[0m") if sys.stdout.isatty() else ("", "")
    return [f"  {before}{line}{after}" for line in drawn.getvalue().splitlines()]
