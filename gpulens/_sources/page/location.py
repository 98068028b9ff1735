"""A page target as a URL. A local one is served on loopback, since file: URLs load no modules."""

import contextlib
import ipaddress
import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

from gpulens._errors import InputError
from gpulens._listener import option
from gpulens._site.server import PortInUseError, serve_folder
from gpulens._sources.target import PAGE_SUFFIXES

# Storage belongs to an origin, port included, so a kept profile needs the same port each time.
_PROFILE_PORT = 47_615


def is_remote(target: str) -> bool:
    """Returns whether the target is an http or https URL, on any machine."""
    return target.lower().startswith(("http://", "https://"))


def is_on_another_machine(target: str) -> bool:
    """Returns whether the target is a URL whose host is not plainly loopback."""
    if not is_remote(target):
        return False
    try:
        # A browser reads a backslash as a slash, which ends the host.
        host = urlsplit(target.replace("\\", "/")).hostname or ""
        by_name = host == "localhost" or host.endswith(".localhost")
        return not (by_name or ipaddress.ip_address(host).is_loopback)
    except ValueError:
        return True


@contextlib.contextmanager
def page_url(target: str, root: Path | None, *, steady_port: bool = False) -> Iterator[str]:
    """Yields the target's URL, serving its folder meanwhile if it is a local file."""
    if is_remote(target):
        if root:
            raise InputError.about(
                "root", "names the folder to serve for a local page, not for a URL."
            )
        yield target
        return
    page, suffix = local_page(target)
    if not page.is_file():
        raise InputError(f"There is no file {page}. Name an .html file, a folder or a URL.")
    if page.suffix.lower() not in PAGE_SUFFIXES:
        raise InputError(f"{page} is not a web page. Name an .html file, a folder or a URL.")
    if root and not root.is_dir():
        raise InputError.about("root", f"is {root}, which is not a folder.")
    page = page.resolve()
    folder = root.resolve() if root else page.parent
    if not page.is_relative_to(folder):
        raise InputError(
            f"{page} is outside {folder}. Give {option('root')} a folder that holds the page."
        )
    with contextlib.ExitStack() as stack:
        port = _PROFILE_PORT if steady_port else 0
        try:
            base = stack.enter_context(serve_folder(folder, port, isolated=False, home=page.parent))
        except PortInUseError:
            base = stack.enter_context(serve_folder(folder, isolated=False, home=page.parent))
        yield base + quote(os.fsencode(page.relative_to(folder).as_posix())) + suffix


def local_page(target: str) -> tuple[Path, str]:
    """Returns the file that would be opened, and the query and fragment that follow it."""
    path, suffix = split_local(target)
    return path / "index.html" if os.path.isdir(path) else path, suffix  # noqa: PTH112


def split_local(target: str) -> tuple[Path, str]:
    """Splits a local target into its path, and the query and fragment that follow it."""
    if os.path.exists(target):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        return Path(target), ""
    path = re.split(r"[?#]", target, maxsplit=1)[0]
    suffix = target[len(path) :]
    if path.lower().startswith("file://"):
        path = url2pathname(urlsplit(path).path)
    return Path(path), suffix
