"""The local certificate authority that tablets are asked to trust.

It is made once and never replaced by itself, because every tablet would have to trust it anew.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from ipaddress import ip_network
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.types import CertificatePublicKeyTypes
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from therapy.tablets import pem
from therapy.tablets.addresses import as_address, is_name
from therapy.tablets.pem import CertificateProblem

FOLDER = "tls"
CERTIFICATE_FILE = "ca.pem"
KEY_FILE = "ca-key.pem"
SERVER_FILE = "server.pem"

_LIFE = timedelta(days=3650)
_SERVER_LIFE = timedelta(days=365)  # Apple refuses more than 825 days
_SLOW_CLOCK = timedelta(days=2)
# An authority can vouch only within these, so a stolen key cannot pose as a public site.
_SUFFIXES = ("local", "localhost", "home.arpa", "internal", "lan", "test")
_NETWORKS = (
    *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"),  # private
    *("127.0.0.0/8", "::1/128", "169.254.0.0/16"),  # this machine, and this link
    "100.64.0.0/10",  # shared: large wifi networks and VPNs use it
    *("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "198.18.0.0/15"),  # for trials
)


@dataclass(frozen=True)
class Authority:
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    def permits(self, host: str) -> bool:
        constraints = self.certificate.extensions.get_extension_for_class(x509.NameConstraints)
        return _permits(constraints.value, host)

    def has_signed(self, certificate: x509.Certificate) -> bool:
        try:
            certificate.verify_directly_issued_by(self.certificate)
        except (InvalidSignature, TypeError, ValueError):
            return False
        return True

    def issue(
        self, hosts: Sequence[str], now: datetime
    ) -> tuple[x509.Certificate, ec.EllipticCurvePrivateKey]:
        key = ec.generate_private_key(ec.SECP256R1())
        names = [
            x509.IPAddress(address) if (address := as_address(host)) else x509.DNSName(host)
            for host in hosts
        ]
        end = min(now + _SERVER_LIFE, self.certificate.not_valid_after_utc)
        issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(self.key.public_key())
        certificate = (
            _draft("Deftdeck server", key, now, end, signs=False)
            .issuer_name(self.certificate.subject)
            .add_extension(issuer, critical=False)
            .add_extension(x509.SubjectAlternativeName(names), critical=False)
            .sign(self.key, hashes.SHA256())
        )
        return certificate, key


def load_or_create(folder: Path, now: datetime, *, host: str | None = None) -> Authority:
    """A new one vouches for no name but its own, localhost and `host`."""
    # A key alone is a first use that was cut short: no tablet can have trusted it.
    if not any((folder / name).exists() for name in (CERTIFICATE_FILE, SERVER_FILE)):
        return _create(folder, now, host)
    try:
        authority = _load(folder, now)
    except CertificateProblem as problem:
        raise CertificateProblem(
            f"{problem}. Put back a good copy of the folder {folder}, or delete that folder to "
            "make a new authority, which each tablet must then trust. No record is affected"
        ) from problem
    if now < (start := authority.certificate.not_valid_before_utc):
        raise CertificateProblem(
            f"this machine's clock says {now:%Y-%m-%d}, but the authority in {folder} starts on "
            f"{start:%Y-%m-%d}. Set the clock; if it is right, delete that folder to make a new one"
        )
    return authority


def own_host(certificate: x509.Certificate) -> str:
    """The name that Deftdeck announces. It lasts as long as the tablets' trust does."""
    return _host_for(certificate.public_key())


def is_local(host: str) -> bool:
    return _permits(_constraints(_SUFFIXES), host)


def name_of(certificate: x509.Certificate) -> str:
    return str(certificate.subject.get_attributes_for_oid(NameOID.COMMON_NAME)[0].value)


def fingerprint_lines(certificate: x509.Certificate) -> list[str]:
    """SHA-256, in four lines that are easy to compare."""
    digest = certificate.fingerprint(hashes.SHA256())
    return [digest[start : start + 8].hex(" ").upper() for start in range(0, 32, 8)]


def _load(folder: Path, now: datetime) -> Authority:
    path = folder / CERTIFICATE_FILE
    certificate, key = pem.read_pair(path, folder / KEY_FILE)
    pem.keep_private(folder / KEY_FILE)
    constrained = any(isinstance(e.value, x509.NameConstraints) for e in certificate.extensions)
    if not (constrained and isinstance(key, ec.EllipticCurvePrivateKey)):
        raise CertificateProblem(f"{path} is not an authority that Deftdeck made")
    authority = Authority(certificate, key)
    if not authority.has_signed(certificate):
        raise CertificateProblem(f"{path} is damaged: its signature is wrong")
    if now >= (end := certificate.not_valid_after_utc):
        raise CertificateProblem(f"{path} ended on {end:%Y-%m-%d}, by this machine's clock")
    return authority


def _create(folder: Path, now: datetime, host: str | None) -> Authority:
    key = ec.generate_private_key(ec.SECP256R1())
    # A tablet may trust several, and lists them by name.
    name = f"Deftdeck authority {_id_of(key.public_key()).upper()}"
    hosts = [_host_for(key.public_key()), "localhost"]
    if host and not as_address(host):
        hosts.append(host)
    certificate = (
        _draft(name, key, now, now + _LIFE, signs=True)
        .issuer_name(_subject(name))
        .add_extension(_constraints(hosts), critical=True)
        .sign(key, hashes.SHA256())
    )
    pem.write(folder / KEY_FILE, key)
    pem.write(folder / CERTIFICATE_FILE, certificate)
    return Authority(certificate, key)


def _id_of(key: CertificatePublicKeyTypes) -> str:
    return x509.SubjectKeyIdentifier.from_public_key(key).digest[:3].hex()


def _host_for(key: CertificatePublicKeyTypes) -> str:
    # Nothing checks a name for clashes, so each installation has its own.
    return f"deftdeck-{_id_of(key)}.local"


def _constraints(names: Sequence[str]) -> x509.NameConstraints:
    networks = (x509.IPAddress(ip_network(network)) for network in _NETWORKS)
    return x509.NameConstraints([*map(x509.DNSName, names), *networks], excluded_subtrees=None)


def _subject(name: str) -> x509.Name:
    return x509.Name(
        [
            x509.NameAttribute(NameOID.ORGANIZATION_NAME, "Deftdeck"),
            x509.NameAttribute(NameOID.COMMON_NAME, name),
        ]
    )


def _draft(
    name: str, key: ec.EllipticCurvePrivateKey, now: datetime, end: datetime, *, signs: bool
) -> x509.CertificateBuilder:
    usage = x509.KeyUsage(
        digital_signature=not signs,
        key_cert_sign=signs,
        crl_sign=signs,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    return (
        x509.CertificateBuilder()
        .subject_name(_subject(name))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _SLOW_CLOCK)
        .not_valid_after(end)
        .add_extension(x509.BasicConstraints(signs, 0 if signs else None), critical=True)
        .add_extension(usage, critical=True)
        # On the authority too, so that it cannot vouch for mail or programs.
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _permits(constraints: x509.NameConstraints, host: str) -> bool:
    subtrees = constraints.permitted_subtrees or []
    if address := as_address(host):
        networks = (each.value for each in subtrees if isinstance(each, x509.IPAddress))
        return "%" not in host and any(address in ip_network(each) for each in networks)
    suffixes = (each.value for each in subtrees if isinstance(each, x509.DNSName))
    return is_name(host) and any(f".{host}".endswith(f".{each}") for each in suffixes)
