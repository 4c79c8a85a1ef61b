"""All of WebKit's traffic goes through this proxy, which reaches the test's server and no other."""

import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

# Browsers count the first as a secure context, and not the second.
SECURE, PLAIN = "http://localhost:8000", "http://ot.test:8000"


class Wifi(ThreadingHTTPServer):
    def __init__(self, server_url):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.upstream = urlsplit(server_url).netloc
        self.drops = lambda path: False
        self.loses_reply = lambda path: False
        self.strays = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def handle_error(self, request, client_address):
        """A page that is left takes its requests with it."""


class _Relay(BaseHTTPRequestHandler):
    def relay(self):
        wifi, url = self.server, urlsplit(self.path)
        if f"{url.scheme}://{url.netloc}" not in (SECURE, PLAIN):
            wifi.strays.append(self.path)
            return self.send_error(403)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if wifi.drops(url.path):
            return None
        upstream = HTTPConnection(wifi.upstream, timeout=30)
        try:
            target = url._replace(scheme="", netloc="").geturl()
            upstream.request(self.command, target, body, dict(self.headers))
            response = upstream.getresponse()
            content = response.read()
        finally:
            upstream.close()
        if wifi.loses_reply(url.path):
            return None
        self.send_response_only(response.status)
        for name, value in response.getheaders():
            if name.lower() not in ("connection", "transfer-encoding"):
                self.send_header(name, value)
        self.end_headers()
        return self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_CONNECT = relay

    def log_message(self, *_message):
        pass
