"""The plain http port where a new tablet begins, since it cannot trust HTTPS yet.

It has the set-up page, that page's files and the authority's public certificate. It reaches no
database, reads no cookie and takes no form.
"""

import mimetypes
import socket
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.staticfiles import finders
from django.http.request import split_domain_port
from django.template.loader import render_to_string
from django.urls import reverse

from therapy.tablets import addresses, page
from therapy.tablets.pem import CertificateProblem
from therapy.tablets.serving import Serving

_STATIC_FOLDERS = ("art", "site", "tablets")
# Windows reads these from its registry, where they are often wrong.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; connect-src 'self'"
)


class WelcomeServer(ThreadingTCPServer):
    """Raises OSError if the port is taken."""

    daemon_threads = True
    # Windows would take this as leave to share a port that is in use.
    allow_reuse_address = not hasattr(socket, "SO_EXCLUSIVEADDRUSE")
    request_queue_size = 64

    def __init__(self, serving: Serving) -> None:
        self.serving = serving
        self.address_family = socket.AF_INET6 if ":" in serving.listening else socket.AF_INET
        self.static_files = {
            f"{settings.STATIC_URL}{folder}/{path.name}": path
            for folder in _STATIC_FOLDERS
            for path in Path(str(finders.find(folder))).glob("*.*")
        }
        super().__init__((serving.listening, serving.welcome_port or 0), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: WelcomeServer
    timeout = 10

    def handle(self) -> None:
        try:
            # A browser that tries HTTPS first falls back at once if it is turned away at once.
            if self.connection.recv(1, socket.MSG_PEEK) != b"\x16":
                super().handle()
        except OSError:
            pass  # the tablet went away

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        try:
            if file := self.server.static_files.get(path):
                kind = _TYPES.get(file.suffix) or mimetypes.guess_type(file)[0]
                self._send(file.read_bytes(), kind or "application/octet-stream")
            elif path == reverse("tablet-authority"):
                certificate = self.server.serving.authority_certificate()
                assert certificate  # a clinic's own certificate has no welcome port
                self._send(page.authority_file(certificate), page.AUTHORITY_TYPE)
            elif path == "/":
                self._send_page()
            else:
                self._send(b"", "text/plain", status=HTTPStatus.FOUND)
        except CertificateProblem:
            content = render_to_string(page.TEMPLATE, {"damaged": True, "welcome": True}).encode()
            self._send(content, "text/html; charset=utf-8", status=HTTPStatus.SERVICE_UNAVAILABLE)

    do_HEAD = do_GET

    def _send_page(self) -> None:
        host = addresses.plain(split_domain_port(self.headers.get("Host", ""))[0])
        context = page.context_for(self.server.serving, asked_host=host) | {"welcome": True}
        # The page finds out what this device trusts, and which names it knows, by trying them.
        ways = filter(None, (context["here"], context["by_name"]))
        tried = [urlsplit(url) for way in ways for url in (way.first_url, way.next_url)]
        origins = [f"{url.scheme}://{_as_source(url.hostname)}:{url.port}" for url in tried]
        content = render_to_string(page.TEMPLATE, context).encode()
        self._send(content, "text/html; charset=utf-8", policy=" ".join([_POLICY, *origins]))

    def _send(
        self, content: bytes, kind: str, *, status: int = HTTPStatus.OK, policy: str = _POLICY
    ) -> None:
        self.send_response_only(status)
        if status == HTTPStatus.FOUND:
            self.send_header("Location", "/")
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Content-Security-Policy", policy)
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal keeps its QR code in view."""


def _as_source(host: str | None) -> str:
    return host if host and ":" not in host else "*"  # a policy cannot name an IPv6 address
