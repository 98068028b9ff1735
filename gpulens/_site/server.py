"""A file server for this machine alone: it serves one folder, on loopback."""

import contextlib
import errno
import functools
import mimetypes
import os
import re
import shutil
import socketserver
import sys
import threading
from collections.abc import Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from gpulens import _systems as systems
from gpulens._errors import InputError
from gpulens._site.paths import is_public, requested

_ADDRESS = "127.0.0.1"
# Any other name could be a web page's own, pointed at this machine to read the files. The port is
# free because a tunnel may change it.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
# Cross-origin isolation makes performance.now() 20 times finer.
_ISOLATION = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
    "Cross-Origin-Resource-Policy": "same-origin",
}
# Browsers are strict about these, and the system's own table may have them wrong.
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".svg": "image/svg+xml",
    ".wasm": "application/wasm",
    ".wgsl": "text/wgsl",
    ".xhtml": "application/xhtml+xml",
}


class PortInUseError(InputError):
    """Another program is listening on the port that was asked for."""


@contextlib.contextmanager
def serve_folder(
    folder: Path, port: int = 0, *, isolated: bool = True, home: Path | None = None
) -> Iterator[str]:
    """Serves the folder in the background, and yields its URL, which ends in a slash.

    Port 0 is any free one.

    Other people's pages need `isolated=False`: isolation would block what they load from elsewhere.
    Hidden files are not served, but for the way down to `home`, the page's own folder.
    """
    root = folder.resolve()
    handler = functools.partial(_Handler, root, home or root, _ISOLATION if isolated else {})
    try:
        server = _Server((_ADDRESS, port), handler)
    except OSError as error:
        remedy = "Choose another with --port, or any free one with --port 0."
        if error.errno == errno.EADDRINUSE:
            raise PortInUseError(f"Port {port} is already in use. {remedy}") from error
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. {remedy}") from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://{_ADDRESS}:{server.server_address[1]}/"
        finally:
            server.shutdown()


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128
    allow_reuse_address = systems.THIS.reuses_address_safely

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A browser drops its connections whenever a tab closes or reloads.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(
        self, root: Path, home: Path, extra_headers: dict[str, str], *arguments: Any
    ) -> None:
        self._root = root
        self._home = home
        self._extra_headers = extra_headers
        super().__init__(*arguments)

    def do_GET(self) -> None:
        if not _OWN_HOST.fullmatch(self.headers.get("Host", "")):
            self.send_error(HTTPStatus.FORBIDDEN, explain="Use localhost or 127.0.0.1")
            return
        path, mark, query = self.path.partition("?")
        try:
            found = self._inside(requested(self._root, path))
            if not found.is_dir():
                self._send_file(found)
            elif path.endswith("/"):
                self._send_file(self._inside(found / "index.html"))
            else:
                moved = {"Location": f"{path}/{mark}{query}", "Content-Length": "0"}
                self._respond(HTTPStatus.FOUND, moved)
        except ConnectionError:
            raise
        except (OSError, ValueError, RuntimeError):
            if path == "/favicon.ico":
                # Browsers ask for it unbidden, and would log a 404 as the page's error.
                self._respond(HTTPStatus.NO_CONTENT, {})
            else:
                self.send_error(HTTPStatus.NOT_FOUND)

    do_HEAD = do_GET

    def end_headers(self) -> None:
        self._send_headers(self._extra_headers)
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged."""

    def _inside(self, path: Path | None) -> Path:
        if path and is_public(path, self._root, self._home):
            # A link, or a short name on Windows, may stand for something else.
            found = path.resolve()
            if is_public(found, self._root, self._home) and (found.is_file() or found.is_dir()):
                return found
        raise FileNotFoundError(path)

    def _send_file(self, path: Path) -> None:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            tag = f'"{status.st_mtime_ns:x}-{status.st_size:x}"'
            headers = {"ETag": tag, "Cache-Control": "no-cache"}
            if self.headers.get("If-None-Match") == tag:
                self._respond(HTTPStatus.NOT_MODIFIED, headers)
                return
            kind = _TYPES.get(path.suffix.lower()) or mimetypes.guess_type(path.name)[0]
            headers["Content-Type"] = kind or "application/octet-stream"
            self._respond(HTTPStatus.OK, headers | {"Content-Length": str(status.st_size)})
            if self.command == "GET":
                shutil.copyfileobj(file, self.wfile, 2**20)

    def _respond(self, status: HTTPStatus, headers: dict[str, str]) -> None:
        self.send_response(status)
        self._send_headers(headers)
        self.end_headers()

    def _send_headers(self, headers: dict[str, str]) -> None:
        for name, value in headers.items():
            self.send_header(name, value)
