"""The settings, states and errors of `TimingManager`."""

from dataclasses import dataclass
from enum import StrEnum

#: WebGPU's limit for one query set.
MAX_QUERIES = 4096


class TimingError(RuntimeError):
    """Timing was misused, or its GPU objects could not be made."""


class TimingStatus(StrEnum):
    """Whether a `TimingManager` is ready to time passes and, if it is not, why."""

    UNINITIALIZED = "uninitialized"
    READY = "ready"
    UNSUPPORTED = "unsupported"
    FAILED = "failed"
    DEVICE_LOST = "device_lost"
    DISPOSED = "disposed"


@dataclass(frozen=True, slots=True)
class TimingConfig:
    """The settings of a `TimingManager`. A value out of range raises `ValueError`."""

    max_history_size: int = 120
    auto_readback: bool = True
    max_passes_per_frame: int = 16

    def __post_init__(self) -> None:
        history, passes = self.max_history_size, self.max_passes_per_frame
        if type(history) is not int or history < 1:
            raise ValueError(f"max_history_size must be a whole number from 1 up, not {history!r}.")
        if type(passes) is not int or not 1 <= passes <= MAX_QUERIES // 2:
            raise ValueError(
                f"max_passes_per_frame must be a whole number from 1 to {MAX_QUERIES // 2}, "
                f"not {passes!r}. A pass takes two of a query set's {MAX_QUERIES} queries."
            )
        if type(self.auto_readback) is not bool:
            raise ValueError(f"auto_readback must be True or False, not {self.auto_readback!r}.")
