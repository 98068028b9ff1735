"""Serves a page whose start has a slow download, function and compile planted in it."""

import contextlib
import threading
import time
from collections.abc import Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PAGE = Path(__file__).with_name("page")


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, *arguments):
        super().__init__(*arguments, directory=PAGE)

    def do_GET(self):
        _, is_planted, ms = self.path.partition(".bin?ms=")
        if not is_planted:
            super().do_GET()
            return
        time.sleep(float(ms) / 1000)
        self.send_response(200)
        self.send_header("Content-Length", "1000")
        self.send_header("Cache-Control", "max-age=600")
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(bytes(1000))

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def planted_page() -> Iterator[str]:
    """Yields the page's address, without a query. main.js lists what a query can plant."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
