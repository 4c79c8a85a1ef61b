"""A certificate that the clinic brings, and renews by its own means."""

import ssl
from datetime import datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes

from therapy.tablets import addresses, pem
from therapy.tablets.pem import CertificateProblem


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
