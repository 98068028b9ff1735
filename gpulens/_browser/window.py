"""An ordinary browser window, for a person to use.

Playwright does not drive it, because it would take over downloads and slow the page with its
inspector. The window has a profile of its own: a browser that is already running ignores flags.
"""

import contextlib
import dataclasses
import os
import subprocess
import tempfile
from collections.abc import Iterator

from gpulens import _systems as systems
from gpulens._browser.launch import BrowserOptions, open_browser
from gpulens._errors import Error
from gpulens._listener import note, option

_EARLY_EXIT_S = 2


def has_display() -> bool:
    """Returns whether this system has a display to open a window on."""
    variables = systems.THIS.display_variables
    return not variables or any(map(os.environ.get, variables))


@contextlib.contextmanager
def open_window(url: str, options: BrowserOptions) -> Iterator[None]:
    """Shows `url` in a browser whose WebGPU has been tried, and closes it afterwards."""
    if not has_display():
        raise Error("There is no display to open a window on.")
    with open_browser(options) as trial:
        if trial.adapter is None:
            raise Error(f"{trial.name} has no WebGPU here: see `gpulens doctor`.")
    if trial.swiftshader and not options.software:
        note("The browser found no GPU, so it draws in software: see `gpulens doctor`.")
    if not trial.adapter.timestamps:
        remedy = f"{option('gpu', 'software')} does without it."
        note(f"This GPU has no timestamps, so nothing can be timed. {remedy}")
    flags = dataclasses.replace(options, headless=False).webgpu_flags(software=trial.swiftshader)
    if not trial.sandboxed:
        flags.append("--no-sandbox")
    # The first hides the bar that warns of the WebGPU flags. The others skip keyring prompts.
    flags += ["--test-type", "--password-store=basic", "--use-mock-keychain", "--start-maximized"]
    with tempfile.TemporaryDirectory(prefix="gpulens-window-", ignore_cleanup_errors=True) as home:
        process = subprocess.Popen(
            [trial.executable, *flags, f"--user-data-dir={home}", url],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                if status := process.wait(_EARLY_EXIT_S):
                    raise Error(f"{trial.name} could not open a window (status {status}).")
            yield
        finally:
            process.terminate()
            try:
                process.wait(5)
            except subprocess.TimeoutExpired:
                process.kill()
