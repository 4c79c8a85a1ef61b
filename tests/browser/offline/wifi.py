"""Bad wifi between the browser and a server, both on this machine."""

import threading
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Wifi(ThreadingHTTPServer):
    """`fate(path)` gives each request's: "pass", "drop", "hang", "lose the reply" or a status."""

    request_queue_size = 128

    def __init__(self, server_port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.upstream = server_port
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.paths = []
        self._changed = threading.Event()
        self.become("pass")
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def become(self, fate):
        self.fate = fate if callable(fate) else lambda _path: fate
        hanging, self._changed = self._changed, threading.Event()
        hanging.set()

    def hang(self):
        self._changed.wait(60)

    def close(self):
        self.become("drop")
        self.shutdown()
        self.server_close()


class _Relay(BaseHTTPRequestHandler):
    def do_GET(self):
        with suppress(OSError, HTTPException):
            self._relay(self.rfile.read(int(self.headers.get("Content-Length", 0))))

    do_POST = do_GET

    def _relay(self, body):
        wifi = self.server
        wifi.paths.append(self.path)
        fate = wifi.fate(self.path)
        if fate == "hang":
            wifi.hang()
        elif isinstance(fate, int):
            self.send_error(fate)
        elif fate != "drop":
            with closing(HTTPConnection("127.0.0.1", wifi.upstream, timeout=30)) as upstream:
                upstream.request(self.command, self.path, body, dict(self.headers))
                response = upstream.getresponse()
                content = response.read()
            if fate == "pass":
                self._reply(response, content)

    def _reply(self, response, content):
        self.send_response_only(response.status)
        for name, value in response.getheaders():
            if name.lower() not in ("transfer-encoding", "connection"):
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_arguments):
        pass
