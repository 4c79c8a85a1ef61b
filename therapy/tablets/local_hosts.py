"""The names and addresses that no site on the internet can have."""

from ipaddress import ip_network

from cryptography import x509

from therapy.tablets.addresses import as_address, is_name

_SUFFIXES = ("local", "localhost", "home.arpa", "internal", "lan", "test")
_NETWORKS = (
    *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"),  # private
    *("127.0.0.0/8", "::1/128", "169.254.0.0/16"),  # this machine, and this link
    "100.64.0.0/10",  # shared: large wifi networks and VPNs use it
    *("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "198.18.0.0/15"),  # for trials
)

CONSTRAINTS = x509.NameConstraints(
    permitted_subtrees=[
        *map(x509.DNSName, _SUFFIXES),
        *(x509.IPAddress(ip_network(network)) for network in _NETWORKS),
    ],
    excluded_subtrees=None,
)


def permits(constraints: x509.NameConstraints, host: str) -> bool:
    subtrees = constraints.permitted_subtrees or []
    if address := as_address(host):
        networks = (each.value for each in subtrees if isinstance(each, x509.IPAddress))
        return "%" not in host and any(address in ip_network(each) for each in networks)
    suffixes = (each.value for each in subtrees if isinstance(each, x509.DNSName))
    return is_name(host) and any(f".{host}".endswith(f".{each}") for each in suffixes)
