"""How requests reach this server, read from the environment. See docs/security.md."""

from collections.abc import Mapping
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

_THIS_MACHINE = "127.0.0.0/8,::1"
_YEAR = 365 * 24 * 60 * 60


@dataclass(frozen=True)
class Hosting:
    # As a browser writes it in `Origin`: no path, and no port that is the scheme's own.
    public_url: str = ""
    proxies: tuple[IPv4Network | IPv6Network, ...] = ()
    is_always_tls: bool = False
    names: tuple[str, ...] = ()

    def django_settings(self) -> dict[str, Any]:
        public = urlsplit(self.public_url)
        has_public_tls = public.scheme == "https"
        is_secure = self.is_always_tls or has_public_tls
        public_name = f"[{public.hostname}]" if "[" in public.netloc else public.hostname
        # With our own certificate, HSTS (W004) would take "continue anyway" from a tablet that
        # does not trust it. Behind a proxy, the preload list (W021) is the domain owner's choice.
        on_purpose = "security.W021" if has_public_tls else "security.W004"
        return {
            "ALLOWED_HOSTS": [*self.names, *filter(None, [public_name])],
            "CSRF_TRUSTED_ORIGINS": [self.public_url] if self.public_url else [],
            "CSRF_COOKIE_SECURE": is_secure,
            "SESSION_COOKIE_SECURE": is_secure,
            "SECURE_SSL_REDIRECT": is_secure,
            "SECURE_SSL_HOST": public.netloc or None,
            "SECURE_HSTS_SECONDS": _YEAR if has_public_tls else 0,
            "SECURE_HSTS_INCLUDE_SUBDOMAINS": has_public_tls,
            # Browsers complain of this header over plain http.
            "SECURE_CROSS_ORIGIN_OPENER_POLICY": "same-origin" if is_secure else None,
            "SILENCED_SYSTEM_CHECKS": [on_purpose] if is_secure else [],
        }


def from_environment(environment: Mapping[str, str]) -> Hosting:
    public_url = _origin(environment.get("DEFTDECK_PUBLIC_URL", "").strip())
    proxies = environment.get("DEFTDECK_PROXY", "").strip()
    if proxies and not public_url:
        raise ImproperlyConfigured(
            "DEFTDECK_PROXY needs DEFTDECK_PUBLIC_URL, the address that people open"
        )
    try:
        trusted = _items(proxies or _THIS_MACHINE) if public_url else ()
        networks = tuple(ip_network(each, strict=False) for each in trusted)
    except ValueError as error:
        raise ImproperlyConfigured(
            f"DEFTDECK_PROXY lists addresses or networks, such as 10.0.0.5,10.1.0.0/24: {error}"
        ) from error
    names = _items(environment.get("DEFTDECK_ALLOWED_HOSTS", ".localhost,127.0.0.1,[::1]"))
    return Hosting(public_url, networks, environment.get("DEFTDECK_HTTPS") == "1", names)


def _items(listed: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in listed.split(",") if item.strip())


def _origin(url: str) -> str:
    if not url:
        return ""
    refusal = ImproperlyConfigured(
        "DEFTDECK_PUBLIC_URL is an address with no path, such as https://ot.school.example"
    )
    try:
        parts = urlsplit(url.lower())
        port = parts.port
    except ValueError as error:
        raise refusal from error
    usual_port = {"http": 80, "https": 443}.get(parts.scheme)
    extras = parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc
    if not (usual_port and parts.hostname) or extras:
        raise refusal
    host = parts.netloc.rpartition(":")[0] if port == usual_port else parts.netloc
    return f"{parts.scheme}://{host}"
