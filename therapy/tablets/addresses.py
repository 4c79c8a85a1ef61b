"""What this machine is called on its network. Nothing here connects to anything."""

import re
import socket
import subprocess
import sys
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address

import ifaddr

Address = IPv4Address | IPv6Address

EVERY_ADDRESS = ("0.0.0.0", "::")
USUAL_PORT = 8000

_LABEL = re.compile(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")
# Containers, virtual machines and tunnels: a tablet is seldom on one of these.
_VIRTUAL = re.compile(r"docker|br-|veth|virbr|vmnet|virtual|vbox|vmware|tun|tailscale|^wg", re.I)


def as_address(host: str) -> Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def plain(host: str) -> str:
    """One spelling for each host, as a certificate holds it."""
    host = host.strip("[]").rstrip(".").lower()
    return str(as_address(host) or host)


def is_name(host: str) -> bool:
    return all(_LABEL.fullmatch(label) for label in host.split("."))


def is_loopback(host: str) -> bool:
    address = as_address(host)
    return address.is_loopback if address else host.rpartition(".")[2] == "localhost"


def local_name() -> str | None:
    """The name that the system announces by multicast DNS, if a certificate can hold it."""
    name = socket.gethostname()
    if sys.platform == "darwin":
        # A Mac takes its host name from the network, but announces this one.
        with suppress(OSError, subprocess.SubprocessError):
            command = ["/usr/sbin/scutil", "--get", "LocalHostName"]
            name = subprocess.check_output(command, text=True, timeout=5).strip()
    label = name.partition(".")[0].lower()
    return f"{label}.local" if is_name(label) and label != "localhost" else None


def reaching(listening: str) -> list[str]:
    """The addresses at which another device reaches a server, the likeliest first."""
    if listening not in EVERY_ADDRESS:
        return [] if is_loopback(listening) else [listening]
    ranks: dict[str, tuple[bool, bool, int]] = {}
    for adapter in ifaddr.get_adapters():
        for each in adapter.ips:
            address = ip_address(each.ip if isinstance(each.ip, str) else each.ip[0])
            # A link-local IPv6 address needs a zone, which no browser accepts.
            unusable = address.version == 6 and (listening != "::" or address.is_link_local)
            if not (unusable or address.is_loopback):
                virtual = bool(_VIRTUAL.search(adapter.nice_name))
                ranks[str(address)] = (address.is_link_local, virtual, address.version)
    return sorted(ranks, key=ranks.__getitem__)


def from_here(listening: str) -> str:
    """The address at which this machine reaches its own server."""
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(listening, listening)


def url(scheme: str, host: str, port: int, path: str = "/") -> str:
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}{path}"
