"""A proxy on loopback that stands for a poor network or a failing gateway."""

import http.client
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

STALL, CUT, BAD_GATEWAY = "stall", "cut", "502"


class Proxy(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.upstream = urlsplit(upstream).netloc
        self.address = f"http://127.0.0.1:{self.server_port}/"
        self.fault, self.only = None, ""
        self.mended = threading.Event()

    def fail(self, fault, only=""):
        """Every request whose path holds `only`."""
        self.mended.clear()
        self.fault, self.only = fault, only

    def mend(self):
        self.fault = None
        self.mended.set()


class _Relay(BaseHTTPRequestHandler):
    def do_GET(self):
        fault = self.server.fault if self.server.only in self.path else None
        if fault == STALL:
            self.server.mended.wait(120)
        with suppress(OSError):
            if fault == BAD_GATEWAY:
                return self.send_error(502)
            upstream = http.client.HTTPConnection(self.server.upstream)
            upstream.request("GET", self.path, headers=dict(self.headers))
            response = upstream.getresponse()
            body = response.read()
            upstream.close()
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if fault == CUT else body)
        return None

    def log_message(self, *_):
        pass


@contextmanager
def proxying(upstream):
    with Proxy(upstream) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.05,)).start()
        try:
            yield proxy
        finally:
            proxy.mend()
            proxy.shutdown()
