"""Reads and writes certificates and keys. Each error names the file and what is wrong with it."""

import os
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes

from therapy.files import write_whole


class CertificateProblem(Exception):
    pass


def read_certificate(path: Path) -> x509.Certificate:
    """The first in the file, which in a chain is the server's own."""
    try:
        certificate = x509.load_pem_x509_certificates(_read(path))[0]
        len(certificate.extensions), certificate.public_key()  # both are parsed on first use
    except (
        ValueError,
        UnsupportedAlgorithm,
        x509.InvalidVersion,
        x509.DuplicateExtension,
    ) as error:
        raise CertificateProblem(f"{path} holds no readable certificate in PEM form") from error
    return certificate


def read_key(path: Path) -> PrivateKeyTypes:
    try:
        return serialization.load_pem_private_key(_read(path), password=None)
    except TypeError as error:
        raise CertificateProblem(
            f"the key in {path} is locked with a password; save a copy without one"
        ) from error
    except (ValueError, UnsupportedAlgorithm) as error:
        raise CertificateProblem(f"{path} holds no readable private key in PEM form") from error


def read_pair(certificate_file: Path, key_file: Path) -> tuple[x509.Certificate, PrivateKeyTypes]:
    certificate, key = read_certificate(certificate_file), read_key(key_file)
    if certificate.public_key() != key.public_key():
        raise CertificateProblem(
            f"the key in {key_file} does not belong to the first certificate in {certificate_file}"
        )
    return certificate, key


def hosts_of(certificate: x509.Certificate) -> list[str]:
    """Its names, then its addresses."""
    try:
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except x509.ExtensionNotFound:
        return []
    hosts = [*names.get_values_for_type(x509.DNSName), *names.get_values_for_type(x509.IPAddress)]
    return [str(host).lower() for host in hosts]


def write(path: Path, *parts: x509.Certificate | PrivateKeyTypes) -> None:
    """Readable by its owner only, and never seen half written."""
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        write_whole(path, map(_encoded, parts))
    except OSError as error:
        raise CertificateProblem(f"cannot write {path}: {error.strerror}") from error


def keep_private(path: Path) -> None:
    """A folder that was copied or unpacked may have lost its modes."""
    try:
        if os.name == "posix" and path.stat().st_mode & 0o077:
            path.chmod(0o600)
    except OSError as error:
        raise CertificateProblem(f"cannot make {path} private: {error.strerror}") from error


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise CertificateProblem(f"cannot read {path}: {error.strerror}") from error


def _encoded(part: x509.Certificate | PrivateKeyTypes) -> bytes:
    if isinstance(part, x509.Certificate):
        return part.public_bytes(serialization.Encoding.PEM)
    return part.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
