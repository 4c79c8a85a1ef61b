"""Checks certificates with a real TLS handshake, made in memory."""

import ssl
from contextlib import suppress
from datetime import UTC, datetime

import ifaddr

from therapy.tablets import authority, pem

NOW = datetime.now(UTC)


def adapters(interfaces):
    return [
        ifaddr.Adapter(
            name, name, [ifaddr.IP((ip, 0, 0) if ":" in ip else ip, 24, name) for ip in ips]
        )
        for name, ips in {"lo": ["127.0.0.1", "::1"], **interfaces}.items()
    ]


def own_host(folder):
    return authority.own_host(pem.read_certificate(folder / "ca.pem"))


def strict_client(authority_file):
    context = ssl.create_default_context(cafile=authority_file)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    context.hostname_checks_common_name = False
    return context


def handshake(folder, host, server_file="server.pem"):
    """Raises ssl.SSLCertVerificationError unless a strict client accepts it for `host`."""
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(folder / server_file)
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = strict_client(folder / "ca.pem").wrap_bio(down, up, server_hostname=host)
    server = serving.wrap_bio(up, down, server_side=True)
    for side in (client, server):
        with suppress(ssl.SSLWantReadError):
            side.do_handshake()
    client.do_handshake()


def issue_files(folder, hosts, at=NOW, name="own"):
    """A certificate and its key, in a file each, whatever the authority's constraints say."""
    certificate, key = authority.load_or_create(folder, at, host=hosts[0] if hosts else None).issue(
        hosts, at
    )
    files = folder / f"{name}.crt", folder / f"{name}.key"
    pem.write(files[0], certificate)
    pem.write(files[1], key)
    pem.write(folder / f"{name}.pem", certificate, key)
    return files
