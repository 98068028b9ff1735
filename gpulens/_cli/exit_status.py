"""What a command's exit status means."""

from enum import IntEnum


class ExitStatus(IntEnum):
    """The statuses that docs/commands.md lists."""

    DONE = 0
    REGRESSION = 1
    BAD_INPUT = 2
    FAILED = 3
    UNDECIDED = 4
    INTERRUPTED = 130
