"""Turns what a user types for `--cdp` into the URL of that browser's WebSocket."""

import http.client
import json
import re
from http import HTTPStatus
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

from gpulens._errors import Error, InputError
from gpulens._listener import option

_USUAL_PORT = 9222
_HOW_TO_OPEN = (
    "Start Chrome with `--remote-debugging-port={port} --user-data-dir=DIR`, where DIR is a folder "
    "of its own: with its usual profile, Chrome ignores the port. For your everyday Chrome, allow "
    "remote debugging in chrome://inspect/#remote-debugging instead. An Electron app needs only "
    "the first flag. For Android, run `adb forward tcp:{port} "
    "localabstract:chrome_devtools_remote`."
)
_SOCKETS = {"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}
_MOST_BYTES = 2**16


def parse_endpoint(text: str) -> str:
    """Returns a port, a host and port, or a URL as a URL with a scheme."""
    url = text.strip()
    if re.fullmatch(":?[0-9]+", url):
        url = f"127.0.0.1:{url.lstrip(':')}"
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        # With neither a port nor a scheme, it is more likely a page's address than a browser's.
        complete = parts.port or ("://" in url and parts.port is None)
        if parts.scheme in _SOCKETS and parts.hostname and complete and " " not in url:
            return parts.geturl()
    except ValueError:
        pass
    raise InputError.about(
        "cdp",
        f"is '{text}'. Give the browser's debugging port or address, as in 9222, "
        "localhost:9222, http://localhost:9222 or a ws:// URL.",
    )


def chosen_tab(endpoint: str) -> str | None:
    """Returns the target's id, if the address is one tab's own, as those of `/json/list` are."""
    found = re.fullmatch(r"/devtools/page/(\w+)", urlsplit(endpoint).path)
    return found[1] if found else None


def socket_url(endpoint: str, timeout_s: float) -> str:
    """Returns the URL of the browser's WebSocket, asking the browser unless `endpoint` is it."""
    parts = urlsplit(endpoint)
    if parts.scheme.startswith("ws") and parts.path.strip("/") and not chosen_tab(endpoint):
        return endpoint
    scheme = _SOCKETS[parts.scheme]
    path = _socket_path(f"{scheme.replace('ws', 'http')}://{parts.netloc}", timeout_s)
    # Behind a forwarded port, only the host that the user gave is sure to lead to the browser.
    return f"{scheme}://{parts.netloc}{path}"


def _socket_path(origin: str, timeout_s: float) -> str:
    try:
        direct = build_opener(ProxyHandler({}))
        with direct.open(f"{origin}/json/version", timeout=timeout_s) as response:
            return urlsplit(
                str(json.loads(response.read(_MOST_BYTES))["webSocketDebuggerUrl"])
            ).path
    except HTTPError as error:
        if error.code == HTTPStatus.NOT_FOUND:
            # A port that was opened in chrome://inspect has this and nothing else.
            return "/devtools/browser"
        raise Error(
            f"{origin} answered HTTP {error.code}. A browser's debugging port takes only "
            "localhost or an IP address as its host."
        ) from error
    except OSError as error:
        reason = error.reason if isinstance(error, URLError) else error
        raise no_browser(origin, reason) from error
    except (ValueError, LookupError, TypeError, http.client.HTTPException) as error:
        raise not_a_browser(origin) from error


def no_browser(address: str, reason: object) -> Error:
    """Returns the error for an address where nothing answers, with how to open a debugging port."""
    advice = _HOW_TO_OPEN.format(port=urlsplit(address).port or _USUAL_PORT)
    reason = getattr(reason, "strerror", None) or reason
    return Error(f"No browser answers at {address} ({reason}). {advice}")


def not_a_browser(address: str) -> InputError:
    """Returns the error for an address where something other than a browser answers."""
    return InputError(
        f"{address} is not a browser's debugging port. The page's own address is TARGET, and "
        f"{option('cdp')} takes the browser's. {_HOW_TO_OPEN.format(port=_USUAL_PORT)}"
    )
