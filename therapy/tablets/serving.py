"""How `serve` was started: the port, the certificate, and the hosts that a tablet can use."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from cryptography import x509
from django.conf import settings
from django.urls import reverse

from therapy.tablets import addresses, authority, certificates, pem

VARIABLE = "DEFTDECK_INTERNAL_SERVING"


@dataclass(frozen=True)
class Serving:
    listening: str
    port: int
    host: str | None = None
    own_certificate_file: str | None = None
    welcome_port: int | None = None

    def publish(self) -> None:
        os.environ[VARIABLE] = json.dumps(asdict(self))

    def authority_certificate(self) -> x509.Certificate | None:
        if self.own_certificate_file:
            return None
        return pem.read_certificate(authority_file())

    def announced_host(self) -> str | None:
        certificate = self.authority_certificate()
        return authority.own_host(certificate) if certificate else None

    def tablet_hosts(self) -> list[str]:
        """What the certificate covers and a tablet can reach. Names lead, as they last longer."""
        if addresses.is_loopback(self.listening):
            return []
        covered = self._covered()
        names = [self.host, self.announced_host(), addresses.local_name(), *covered]
        hosts = [name for name in names if name and not addresses.as_address(name)]
        return [
            host
            for host in dict.fromkeys(hosts + addresses.reaching(self.listening))
            if certificates.covers(covered, host)
            and not (addresses.is_loopback(host) or "*" in host)
        ]

    def own_host(self, address: str) -> str:
        """How this machine's own browser reaches the server with no mismatch of names."""
        if self.host and not addresses.as_address(self.host):
            return self.host
        covered = [host for host in self._covered() if "*" not in host]
        return address if address in covered else next(iter(covered), address)

    def app_url(self, host: str, path: str = "/") -> str:
        return addresses.url("https", host, self.port, path)

    def first_url(self, host: str) -> str:
        """Where a new tablet begins."""
        if self.welcome_port:
            return addresses.url("http", host, self.welcome_port)
        return self.app_url(host, reverse("tablet"))

    def _covered(self) -> list[str]:
        path = Path(self.own_certificate_file or _folder() / authority.SERVER_FILE)
        return pem.hosts_of(pem.read_certificate(path))


def current() -> Serving | None:
    """None unless `serve` itself is speaking HTTPS."""
    published = os.environ.get(VARIABLE)
    return Serving(**json.loads(published)) if published else None


def authority_file() -> Path:
    return _folder() / authority.CERTIFICATE_FILE


def _folder() -> Path:
    return Path(settings.DATA_DIR) / authority.FOLDER
