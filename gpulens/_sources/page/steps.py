"""The user's own Playwright steps: a Python file that defines `steps(page)`."""

import contextlib
import inspect
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page

from gpulens._errors import Error, InputError
from gpulens._sources.scene.text import source_text
from pyengine.probe.addresses import without_secrets


def load_steps(path: Path) -> Callable[[Page], None]:
    """Loads the file, and returns a function that runs its steps on a page.

    A step that the page does not follow is a failure to measure. Any other fault is bad input.
    """
    if not path.is_file():
        raise InputError.about("steps", f"is {path}, which is not a file.")
    try:
        # Of a UTF-16 file, Python itself says only that it has null bytes.
        source_text(path, path.read_bytes())
        with _importing_beside(path):
            steps = runpy.run_path(str(path)).get("steps")
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(_describe(path, error)) from error
    if not callable(steps) or inspect.iscoroutinefunction(steps):
        raise InputError(f"{path} should define `def steps(page):`, for Playwright's sync API.")

    def run(page: Page) -> None:
        try:
            with _importing_beside(path):
                steps(page)
        except PlaywrightError as error:
            raise Error(_describe(path, error)) from error
        except (Exception, SystemExit) as error:
            raise InputError(_describe(path, error)) from error

    return run


@contextlib.contextmanager
def _importing_beside(path: Path) -> Iterator[None]:
    """Puts the file's folder on `sys.path`, only meanwhile, or its modules could hide ours."""
    folder = str(path.resolve().parent)
    sys.path.insert(0, folder)
    try:
        yield
    finally:
        with contextlib.suppress(ValueError):
            sys.path.remove(folder)


def _describe(path: Path, error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    where = f"{path}, line {lines[-1]}" if lines else path
    summary = without_secrets(str(error).partition("\n")[0])
    return f"The steps failed in {where}: {type(error).__name__}: {summary}"
