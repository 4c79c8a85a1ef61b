"""What the page for setting up a tablet shows. It needs no database."""

from dataclasses import dataclass
from typing import Any

import segno
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from django.urls import reverse

from therapy.tablets import addresses, authority
from therapy.tablets.serving import Serving

TEMPLATE = "tablets/set_up.html"
# Safari offers to install this type. Android only saves it, and its file picker goes by the name.
AUTHORITY_TYPE = "application/x-x509-ca-cert"

_MOST_CODES = 2


@dataclass(frozen=True)
class SetUpAddress:
    """One address at which a tablet can begin."""

    host: str
    first_url: str
    next_url: str = ""

    @property
    def is_address(self) -> bool:
        return addresses.as_address(self.host) is not None

    @property
    def qr_code(self) -> str:
        return str(segno.make_qr(self.first_url).svg_data_uri(light="#fff", omitsize=True))


def context_for(serving: Serving, *, asked_host: str) -> dict[str, Any]:
    def way(host: str) -> SetUpAddress:
        return SetUpAddress(host, serving.first_url(host), serving.app_url(host, reverse("tablet")))

    hosts = serving.tablet_hosts()
    ways = [way(host) for host in hosts]
    names = [each for each in ways if not each.is_address]
    numbers = [each for each in ways if each.is_address]
    coded = (names[:1] + numbers)[:_MOST_CODES]
    on_server = addresses.is_loopback(asked_host)
    known = asked_host in hosts or asked_host in ("localhost", "127.0.0.1", "::1")
    context: dict[str, Any] = {
        "ways": coded,
        "other_ways": [each for each in ways if each not in coded],
        "on_server": on_server,
        "here": way(asked_host if known else next(iter(hosts), "localhost")),
        "by_name": names[0] if names and asked_host in (n.host for n in numbers) else None,
    }
    return context | {"authority": described(serving.authority_certificate())}


def described(certificate: x509.Certificate | None) -> dict[str, Any]:
    if not certificate:
        return {}
    return {
        "name": authority.name_of(certificate),
        "fingerprint": authority.fingerprint_lines(certificate),
        "host": authority.own_host(certificate),
    }


def authority_file(certificate: x509.Certificate) -> bytes:
    return certificate.public_bytes(Encoding.DER)
