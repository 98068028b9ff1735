"""The user's own Playwright steps: a Python file that defines `steps(page)`."""

import inspect
import runpy
import traceback
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page

from webapp.host.errors import HostError, InputError


def load_steps(path: Path) -> Callable[[Page], None]:
    """A step that the page does not follow raises `HostError`; any other fault, `InputError`."""
    if not path.is_file():
        raise InputError(f"--steps is {path}, which is not a file.")
    try:
        steps = runpy.run_path(str(path)).get("steps")
    except (Exception, SystemExit) as error:
        raise InputError(_describe(path, error)) from error
    if not callable(steps) or inspect.iscoroutinefunction(steps):
        raise InputError(f"{path} should define `def steps(page):`, for Playwright's sync API.")

    def run(page: Page) -> None:
        try:
            steps(page)
        except PlaywrightError as error:
            raise HostError(_describe(path, error)) from error
        except (Exception, SystemExit) as error:
            raise InputError(_describe(path, error)) from error

    return run


def _describe(path: Path, error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    where = f"{path}, line {lines[-1]}" if lines else path
    summary = str(error).partition("\n")[0]
    return f"The steps failed in {where}: {type(error).__name__}: {summary}"
