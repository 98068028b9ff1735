"""Serves a folder under a strict policy, and keeps the files that its pages send."""

import contextlib
import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path, PurePosixPath

POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self'; "
    "require-trusted-types-for 'script'"
)


class _Handler(SimpleHTTPRequestHandler):
    def end_headers(self):
        if ".html" in self.path:
            self.send_header("Content-Security-Policy", POLICY)
        super().end_headers()

    def do_PUT(self):
        arriving = self.server.received / "arriving"
        arriving.write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
        arriving.rename(self.server.received / PurePosixPath(self.path).name)
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serve_strictly(folder: Path, received: Path):
    handler = functools.partial(_Handler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.received = received
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
