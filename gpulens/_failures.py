"""Failures that the command line reports in plain words, each with its exit status."""

from enum import IntEnum
from pathlib import Path


class ExitStatus(IntEnum):
    DONE = 0
    REGRESSION = 1
    BAD_INPUT = 2
    FAILED = 3
    UNDECIDED = 4
    INTERRUPTED = 130


class HostError(Exception):
    """The browser, the GPU, the target or GPU Lens itself failed."""

    status = ExitStatus.FAILED


class InputError(HostError):
    """An argument or a file that the user gave cannot be used."""

    status = ExitStatus.BAD_INPUT


class WouldReplaceError(InputError):
    """An output would take the place of what may be the user's own work."""

    def __init__(self, path: Path, noun: str) -> None:
        super().__init__(
            f"{path} has been edited, or is not {noun} that this GPU Lens wrote. "
            "Choose another name, or give --force to replace it."
        )


class QuietError(HostError):
    """A page that has submitted work has stopped doing so. It may simply have finished."""
