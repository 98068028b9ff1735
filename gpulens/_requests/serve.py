"""Checks the arguments of `serve`, and serves the scenes and the dashboard."""

import contextlib
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from gpulens._browser.chromium import find_installed
from gpulens._browser.window import open_window
from gpulens._errors import Error, InputError
from gpulens._listener import note
from gpulens._options import DEFAULT_PORT
from gpulens._site import temporary_site
from gpulens._site.server import PortInUseError, serve_folder
from gpulens._sources.scene.publisher import Publisher
from gpulens._sources.target import split_scene_file
from gpulens._tasks.setup import browser_options

_WATCH_S = 0.15


def serve_site(
    scene: str | None,
    port: int | None,
    browser: Mapping[str, object],
    *,
    no_open: bool,
    on_ready: Callable[[str], None],
) -> None:
    """Serves until Ctrl-C. `on_ready` gets the site's address."""
    options = browser_options(browser)
    publisher = None
    if scene is not None:
        if not (scene_file := split_scene_file(scene)):
            raise InputError(
                f"'{scene}' is not a .py file. Choose a demo scene in the dashboard, "
                "and use `gpulens attach` for a web page."
            )
        publisher = Publisher(Path(scene_file[0]), scene_file[1])
    if not no_open:
        find_installed(options.path)  # A wrong path should not wait for the build to be reported.
    with contextlib.ExitStack() as stack:
        site = stack.enter_context(temporary_site())
        if publisher:
            publisher.start(site)
        try:
            url = stack.enter_context(serve_folder(site, DEFAULT_PORT if port is None else port))
        except PortInUseError:
            if port is not None:
                raise
            note(f"Port {DEFAULT_PORT} is already in use, so this is another.")
            url = stack.enter_context(serve_folder(site))
        on_ready(url)
        if not no_open:
            try:
                stack.enter_context(open_window(url, options))
            except Error as error:
                note(f"{error} The address above works in any browser that has WebGPU.")
        note("Press Ctrl-C to stop.")
        while True:
            time.sleep(_WATCH_S)
            if publisher:
                publisher.poll()
