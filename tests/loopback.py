"""Ports and small HTTP servers on loopback."""

import socket
import threading
from contextlib import contextmanager, suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

_reservations = []


def free_port():
    """Nothing listens on it, and the system gives it to nobody else until the tests end.

    A program that is told the port can still listen there, as servers set SO_REUSEADDR too.
    """
    _reservations.append(held := socket.socket())
    held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    held.bind(("127.0.0.1", 0))
    return held.getsockname()[1]


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def handling(handler):
    """Yields the port."""
    with _Server(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def serving(respond):
    """Yields the port. `respond(request)` gives a status, headers and a body.

    The body is bytes, or a function that writes to a stream.
    """

    class Handler(QuietHandler):
        def do_GET(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = respond(self)
            headers = {name.lower(): value for name, value in headers.items()}
            if not callable(body):
                headers.setdefault("content-length", len(body))
            # The client may have left, or been killed.
            with suppress(ConnectionError):
                self.send_response(status)
                for header in headers.items():
                    self.send_header(*header)
                self.end_headers()
                if callable(body):
                    body(self.wfile)
                else:
                    self.wfile.write(body)

        do_POST = do_DELETE = do_OPTIONS = do_HEAD = do_GET

    return handling(Handler)
