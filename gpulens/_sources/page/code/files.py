"""What a script's address says: the file's name as the user knows it, and whether it is theirs."""

import posixpath
import re
from urllib.parse import unquote, urljoin

_LONGEST = 300
_SCHEME_AND_HOST = re.compile(r"^[a-z][\w+.-]+://[^/]*", re.IGNORECASE)
_ORIGIN = re.compile(r"(?:blob:)?(https?://[^/?#\\]*)", re.IGNORECASE)
_LIBRARY = re.compile(
    r"""
    # Installed or copied packages, and what dev servers and bundlers add.
    /(node_modules|bower_components|jspm_packages|\.vite|\.yarn|vendor|third[-_]?party)/
    | /(@vite|@id|@react-refresh|webpack/(runtime|bootstrap)|examples/jsm|three/(addons|src))\b
    | \x00 | ^[\w-]+-extension:
    # A package and its version, as CDNs name them, and the CDNs that need no version.
    | /[\w.-]+@[\^~v]?(\d+(\.\d+)*(-[\w.]+)?|latest)/ | /ajax/libs/
    | ^https?://([\w-]+\.)*(unpkg|jsdelivr|esm|skypack|jspm|babylonjs|playcanvas|pixijs)\.\w+/
    # The files of engines and runtimes, served as they are.
    | /(three|babylon(js)?|playcanvas|pixi|ort|transformers|tf|tfjs|wgpu-matrix|gl-matrix|pyodide)
      (\.(min|module|webgpu|core|tsl|nodes|max|dbg|prf|all|web|bundle|asm|es\d*|esm|loaders|gui)
      |-(wasm[\w.-]*|core|backend-\w+|stable|min|\d[\d.]*))*\.([cm]?js|wasm)$
    """,
    re.VERBOSE | re.IGNORECASE,
)


def without_query(url: str) -> str:
    """Returns the address up to its query or fragment."""
    return re.split("[?#]", url, maxsplit=1)[0]


def resolve(base: str, reference: str) -> str:
    """Returns the address that a reference in the file at `base` stands for."""
    reference = reference.replace("\\", "/")
    try:
        return urljoin(base, reference)
    except ValueError:
        return reference


def origin_of(url: str) -> str:
    """Returns the scheme, host and port of an address on the web, or "" for any other."""
    found = _ORIGIN.match(url)
    return found[1].lower() if found else ""


def file_name(url: str) -> str:
    """Returns a name such as `src/flock.ts`. It has no host, query or password."""
    if url.startswith(("blob:", "data:")):
        return f"({url[:4]} script)"
    path = unquote(_SCHEME_AND_HOST.sub("", without_query(url)))
    if path.endswith("/") or not path:
        path += "index.html"
    # Vite serves a file outside its root under its whole path.
    is_whole = url.startswith("file:") or path.startswith("/@fs/")
    path = posixpath.normpath(path.removeprefix("/@fs") if is_whole else path.lstrip("/"))
    path = path[max(0, path.rfind("node_modules/")) :]
    return "".join(filter(str.isprintable, path[-_LONGEST:]))


def is_library(url: str) -> bool:
    """Returns whether the address is that of a package, an engine or a tool."""
    return _LIBRARY.search(unquote(without_query(url))) is not None or bool(
        url.startswith(("node_modules/", "vite/", "rolldown"))
    )
