"""The server's certificate, from the local authority or the clinic's own, kept current."""

import ssl
import sys
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Protocol

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes

from therapy.tablets import addresses, authority, pem
from therapy.tablets.pem import CertificateProblem

_RENEW_WITHIN = timedelta(days=30)
_WAYS_OUT = "Use --lan and leave out --host, or give a certificate with --tls-cert and --tls-key"


def check_host(host: str) -> None:
    """Refuses a host for which every browser would reject the certificate."""
    if not authority.is_local(host):
        raise CertificateProblem(
            f"the local authority vouches only for local names and private addresses, and {host} "
            f"is neither. {_WAYS_OUT}"
        )


class LocalCertificate:
    def __init__(self, data_dir: Path, *, listening: str, host: str | None) -> None:
        self._folder = data_dir / authority.FOLDER
        self._listening = listening
        self._host = host
        # One file, so that the key and its certificate change together.
        self.certificate_file = self.key_file = self._folder / authority.SERVER_FILE

    def refresh(self, now: datetime) -> bool:
        """Makes a certificate unless the present one will do. True if it made one."""
        if self._host:
            check_host(self._host)
        issuer = authority.load_or_create(self._folder, now, host=self._host)
        if self._host and not issuer.permits(self._host):
            raise CertificateProblem(
                f"the authority in {self._folder} was not made for {self._host}. {_WAYS_OUT}; or "
                "delete that folder to make one that is, which each tablet must then trust"
            )
        # Tablets may know the machine's own name, where their authority vouches for it.
        known = [self._host, authority.own_host(issuer.certificate), addresses.local_name()]
        known += [*addresses.reaching(self._listening), "localhost", "127.0.0.1", "::1"]
        # One host outside the constraints would spoil the certificate for all the others.
        hosts = list(dict.fromkeys(host for host in known if host and issuer.permits(host)))
        if self._will_do(issuer, hosts, now):
            pem.keep_private(self.key_file)
            return False
        pem.write(self.certificate_file, *issuer.issue(hosts, now))
        return True

    def _will_do(self, issuer: authority.Authority, hosts: list[str], now: datetime) -> bool:
        try:
            certificate, _key = pem.read_pair(self.certificate_file, self.key_file)
        except CertificateProblem as problem:
            if self.certificate_file.exists():
                print(f"{problem}. Making a new one, which no tablet will notice.", file=sys.stderr)
            return False
        needed_until = min(now + _RENEW_WITHIN, issuer.certificate.not_valid_after_utc)
        return (
            issuer.has_signed(certificate)
            and certificate.not_valid_before_utc <= now
            and certificate.not_valid_after_utc >= needed_until
            and set(hosts) <= set(pem.hosts_of(certificate))
        )


def covers(hosts: list[str], host: str) -> bool:
    return host in hosts or f"*.{host.partition('.')[2]}" in hosts


class OwnCertificate:
    def __init__(self, certificate_file: Path, key_file: Path, *, host: str | None) -> None:
        self.certificate_file = certificate_file
        self.key_file = key_file
        self._host = host
        self._in_use: x509.Certificate | None = None

    def refresh(self, now: datetime) -> bool:
        """Checks the files. True if they hold another certificate than last time."""
        path = self.certificate_file
        certificate, key = pem.read_pair(path, self.key_file)
        start, end = certificate.not_valid_before_utc, certificate.not_valid_after_utc
        if now > end:
            raise CertificateProblem(f"the certificate in {path} expired on {end:%Y-%m-%d}")
        if now < start:
            raise CertificateProblem(
                f"the certificate in {path} is not valid until {start:%Y-%m-%d %H:%M} UTC"
            )
        if not (hosts := pem.hosts_of(certificate)):
            raise CertificateProblem(
                f"the certificate in {path} names no server (it has no subject alternative name), "
                "so browsers refuse it. Is it the authority's, and not the server's?"
            )
        # An address only says where to listen: tablets may still come by a name.
        if self._host and not addresses.as_address(self._host) and not covers(hosts, self._host):
            raise CertificateProblem(
                f"the certificate in {path} is for {', '.join(hosts)}, not for {self._host}"
            )
        self._check_usable(key)
        changed, self._in_use = certificate != self._in_use, certificate
        return changed

    def _check_usable(self, key: PrivateKeyTypes) -> None:
        if not (
            (isinstance(key, rsa.RSAPrivateKey) and 2048 <= key.key_size <= 4096)
            or (
                isinstance(key, ec.EllipticCurvePrivateKey)
                and isinstance(key.curve, ec.SECP256R1 | ec.SECP384R1)
            )
            or isinstance(key, ed25519.Ed25519PrivateKey)
        ):
            raise CertificateProblem(
                f"the server cannot use the key in {self.key_file}: use RSA of 2048 to 4096 bits, "
                "or ECDSA on P-256 or P-384"
            )
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self.certificate_file, self.key_file)
        except ssl.SSLError as error:
            raise CertificateProblem(
                f"the server cannot use {self.certificate_file}: {error.reason or error}"
            ) from error


class Certificate(Protocol):
    certificate_file: Path
    key_file: Path

    def refresh(self, now: datetime) -> bool: ...


class Renewal:
    def __init__(self, certificate: Certificate, on_change: Callable[[], None]) -> None:
        self.certificate = certificate
        self._on_change = on_change
        self._last_problem = ""

    def check(self) -> bool:
        """True if there is a new certificate. A problem is told once, and stops nothing."""
        try:
            changed = self.certificate.refresh(datetime.now(UTC))
            if changed:
                self._on_change()
        except (CertificateProblem, OSError) as problem:
            if str(problem) != self._last_problem:
                print(f"Warning: {problem}.", file=sys.stderr, flush=True)
            self._last_problem = str(problem)
            return False
        self._last_problem = ""
        return changed
