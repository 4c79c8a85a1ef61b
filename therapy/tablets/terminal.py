"""What the terminal says about connecting a tablet."""

import io
import sys
import textwrap

import segno

from therapy.tablets import addresses, authority
from therapy.tablets.serving import Serving

_TRUST_STEPS = (
    "iPad: download the authority in Safari. Settings > Profile Downloaded > Install. Then "
    "Settings > General > About > Certificate Trust Settings, and turn it on.",
    "Android: download the authority. In Settings, search for 'CA certificate', choose "
    "Install anyway, and pick the file.",
)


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
