"""The errors of GPU Lens. The API raises them, and the command line prints them."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Self

from gpulens._listener import option
from pyengine.capture import unpack

if TYPE_CHECKING:
    from gpulens._capture import Capture


class Error(Exception):
    """The browser, the GPU or the target failed."""

    #: The frames that were recorded before the failure, if any were.
    capture: "Capture | None" = None


class InputError(Error, ValueError):
    """An argument, or a file that it names, cannot be used."""

    #: The Python name of the option at fault, such as "pass_name", if it is one option.
    option: str | None = None

    @classmethod
    def about(cls, name: str, complaint: str, value: object = None) -> Self:
        """Returns the error for one option. Its message is the option's name, then `complaint`."""
        error = cls(f"{option(name, value)} {complaint}")
        error.option = name
        return error


class CaptureError(InputError, unpack.CaptureError):
    """A file cannot be read or written."""


for _public in (Error, InputError, CaptureError):
    _public.__module__ = "gpulens"


class WouldReplaceError(InputError):
    """An output would take the place of what may be the user's own work."""

    def __init__(self, path: Path, noun: str) -> None:
        super().__init__(
            f"{path} has been edited, or is not {noun} that this GPU Lens wrote. "
            f"Choose another name, or give {option('force', True)} to replace it."
        )


class QuietError(Error):
    """A page that has submitted work has stopped doing so. It may simply have finished."""


@contextlib.contextmanager
def failing_as(kind: type[Error]) -> Iterator[None]:
    """Turns a capture file's error inside the block into an error of this kind."""
    try:
        yield
    except unpack.CaptureError as error:
        raise kind(str(error)) from None
