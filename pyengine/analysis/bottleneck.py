"""Says what limits the frame rate."""

from enum import StrEnum

_BUSY_FRACTION = 0.75
# Displays refresh at 50 Hz or more, so a longer period is a wait for something else.
_SLOWEST_DISPLAY_MS = 21.0
FASTEST_DISPLAY_MS = 1.9


class Bound(StrEnum):
    """What limits the frame rate, or the time of a run."""

    CPU = "CPU-bound"
    GPU = "GPU-bound"
    DISPLAY = "display-bound"
    #: The page awaits something, and neither it nor the GPU works meanwhile.
    WAIT = "wait-bound"
    UNKNOWN = "unknown"


def bottleneck(
    cpu_ms: float | None,
    period_ms: float | None,
    gpu_total_ms: float | None,
    wait_ms: float | None = None,
) -> Bound:
    """Returns what limits a frame with these typical times. `period_ms` is start to start."""
    if not period_ms:
        return Bound.UNKNOWN
    cpu, gpu = cpu_ms or 0, gpu_total_ms or 0
    busiest = Bound.GPU if gpu >= cpu else Bound.CPU
    if max(cpu, gpu) >= _BUSY_FRACTION * period_ms:
        return busiest
    if cpu_ms is None or gpu_total_ms is None or period_ms < FASTEST_DISPLAY_MS:
        return Bound.UNKNOWN
    keeps_up = period_ms <= _SLOWEST_DISPLAY_MS
    # Work that just misses one refresh waits for the next, and so fills only half of its period.
    filling_ms = period_ms * (_BUSY_FRACTION if keeps_up else 0.5)
    if wait_ms and cpu + wait_ms >= filling_ms:
        # Work and waits take turns, and a wait for the GPU holds the GPU's own time.
        return Bound.WAIT if wait_ms - gpu > max(cpu, gpu) else busiest
    if max(cpu, gpu) >= filling_ms:
        return busiest
    return Bound.DISPLAY if keeps_up else Bound.UNKNOWN
