"""The code that lets first-run set-up happen from another device."""

import ipaddress

from django.http import HttpRequest
from django.http.request import split_domain_port
from django.utils.crypto import constant_time_compare, salted_hmac

_ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"  # no look-alikes


def current() -> str:
    """Derived from the secret key, so every worker knows it and nothing is stored."""
    digest = salted_hmac("deftdeck.setup", "code", algorithm="sha256").digest()
    letters = "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in digest[:8])
    return f"{letters[:4]}-{letters[4:]}"


def matches(typed: str) -> bool:
    plain = "".join(character for character in typed.upper() if character.isalnum())
    return constant_time_compare(plain, current().replace("-", ""))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def is_needed(request: HttpRequest) -> bool:
    """A proxy or a rebound name also arrives from loopback, so the name is checked too."""
    name, _port = split_domain_port(request.get_host())
    proxied = "X-Forwarded-For" in request.headers or "Forwarded" in request.headers
    return proxied or not (is_loopback(request.META.get("REMOTE_ADDR", "")) and is_loopback(name))
