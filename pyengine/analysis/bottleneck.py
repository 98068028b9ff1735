"""Says what limits the frame rate."""

from enum import StrEnum

_BUSY_FRACTION = 0.75
# Displays refresh at 50 Hz or more, so a longer period is a wait for something else.
_SLOWEST_DISPLAY_MS = 21.0
FASTEST_DISPLAY_MS = 1.9


class Bound(StrEnum):
    CPU = "CPU-bound"
    GPU = "GPU-bound"
    DISPLAY = "display-bound"
    #: Of a run: neither the GPU nor the page works for most of it.
    WAIT = "wait-bound"
    UNKNOWN = "unknown"


def bottleneck(
    cpu_encode_ms: float | None, period_ms: float | None, gpu_total_ms: float | None
) -> Bound:
    """Takes typical times of a frame. `period_ms` runs from one frame's start to the next's."""
    if not period_ms:
        return Bound.UNKNOWN
    cpu, gpu = cpu_encode_ms or 0, gpu_total_ms or 0
    busiest = Bound.GPU if gpu >= cpu else Bound.CPU
    if max(cpu, gpu) >= _BUSY_FRACTION * period_ms:
        return busiest
    if cpu_encode_ms is None or gpu_total_ms is None or period_ms < FASTEST_DISPLAY_MS:
        return Bound.UNKNOWN
    if period_ms <= _SLOWEST_DISPLAY_MS:
        return Bound.DISPLAY
    # Work that just misses one refresh waits for the next, and so fills only half of its period.
    return busiest if max(cpu, gpu) >= period_ms / 2 else Bound.UNKNOWN
