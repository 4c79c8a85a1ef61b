"""The server's certificate from the local authority, kept current."""

import sys
from datetime import datetime, timedelta
from pathlib import Path

from therapy.tablets import addresses, authority, local_hosts, pem
from therapy.tablets.pem import CertificateProblem

_RENEW_WITHIN = timedelta(days=30)


def check_host(host: str) -> None:
    """Refuses a host for which every browser would reject the certificate."""
    if not local_hosts.permits(local_hosts.CONSTRAINTS, host):
        raise _outside(host)


class LocalCertificate:
    def __init__(self, data_dir: Path, *, listening: str, host: str | None) -> None:
        self._folder = data_dir / authority.FOLDER
        self._listening = listening
        self._host = host
        # One file, so that the key and its certificate change together.
        self.certificate_file = self.key_file = self._folder / authority.SERVER_FILE

    def refresh(self, now: datetime) -> bool:
        """Makes a certificate unless the present one will do. True if it made one."""
        issuer = authority.load_or_create(self._folder, now)
        if self._host and not issuer.permits(self._host):
            raise _outside(self._host)
        known = [self._host, addresses.local_name(), *addresses.reaching(self._listening)]
        known += ["localhost", "127.0.0.1", "::1"]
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


def _outside(host: str) -> CertificateProblem:
    name = addresses.local_name() or "this machine's private address"
    return CertificateProblem(
        f"the local authority vouches only for local names and private addresses, and {host} is "
        f"neither. Leave out --host, and tablets use {name}; or give a certificate for {host} "
        "with --tls-cert and --tls-key"
    )
