"""Says what limits the frame rate."""

import statistics
from collections.abc import Sequence
from enum import StrEnum

_BUSY_FRACTION = 0.75
# Displays refresh at 50 Hz or more, so a longer period is a wait for something else.
_SLOWEST_DISPLAY_MS = 21.0
FASTEST_DISPLAY_MS = 1.9
#: No display refreshes between 60 and 50 Hz.
_NO_DISPLAY_MS = 17.5, 19.5
#: A page keeps the display's rate if fewer than this share of its frames miss a refresh.
_MOST_LATE = 0.1


class Bound(StrEnum):
    """What limits the frame rate, or the time of a run."""

    CPU = "CPU-bound"
    GPU = "GPU-bound"
    #: The browser's GPU process, which checks and translates the page's WebGPU calls.
    BROWSER = "browser-bound"
    DISPLAY = "display-bound"
    #: The page awaits something, and neither it nor the GPU works meanwhile.
    WAIT = "wait-bound"
    UNKNOWN = "unknown"


def bottleneck(
    cpu_ms: float | None,
    period_ms: float | None,
    gpu_total_ms: float | None,
    wait_ms: float | None = None,
    browser_ms: float | None = None,
    *,
    keeps_rate: bool = True,
) -> Bound:
    """Returns what limits a frame with these typical times. `period_ms` is start to start.

    `keeps_rate` is from `keeps_display_rate`, where each frame's period is at hand.
    """
    if not period_ms:
        return Bound.UNKNOWN
    cpu, gpu, browser = cpu_ms or 0, gpu_total_ms or 0, browser_ms or 0
    busiest, most_ms = _fullest({Bound.GPU: gpu, Bound.CPU: cpu, Bound.BROWSER: browser})
    if most_ms >= _BUSY_FRACTION * period_ms:
        return busiest
    if cpu_ms is None or gpu_total_ms is None or period_ms < FASTEST_DISPLAY_MS:
        return Bound.UNKNOWN
    keeps_up = keeps_rate and period_ms <= _SLOWEST_DISPLAY_MS
    # Work that just misses one refresh waits for the next, and so fills only half of its period.
    filling_ms = period_ms * (_BUSY_FRACTION if keeps_up else 0.5)
    if wait_ms and cpu + wait_ms >= filling_ms:
        # Work and waits take turns, and a wait holds the GPU's and the browser's own time.
        return Bound.WAIT if wait_ms - gpu - browser > most_ms else busiest
    if most_ms >= filling_ms:
        return busiest
    return Bound.DISPLAY if keeps_up else Bound.UNKNOWN


def keeps_display_rate(periods_ms: Sequence[float]) -> bool:
    """Returns whether frames come at a display's rate, apart from a few hitches."""
    usual_ms = statistics.median(periods_ms)
    timely = [ms for ms in periods_ms if ms <= 1.5 * usual_ms]
    mean_ms, (low_ms, high_ms) = statistics.fmean(timely), _NO_DISPLAY_MS
    fits = mean_ms <= _SLOWEST_DISPLAY_MS and not low_ms < mean_ms < high_ms
    return fits and len(timely) > (1 - _MOST_LATE) * len(periods_ms)


def without_probe_ms(period_ms: float, cpu_ms: float, probe_ms: float) -> float:
    """Returns the period to judge by. The probe lengthens it only if the thread is full."""
    is_full = cpu_ms + probe_ms >= _BUSY_FRACTION * period_ms
    return period_ms - probe_ms if is_full else period_ms


def run_bottleneck(
    cpu_ms: float | None,
    gpu_total_ms: float | None,
    wait_ms: float | None,
    browser_ms: float | None = None,
) -> Bound:
    """Returns what takes the most of a run. `wait_ms` is what its CPU and GPU times leave."""
    if cpu_ms is None or gpu_total_ms is None or wait_ms is None:
        return Bound.UNKNOWN
    browser = browser_ms or 0
    lanes = {Bound.GPU: gpu_total_ms, Bound.CPU: cpu_ms, Bound.BROWSER: browser}
    return _fullest(lanes | {Bound.WAIT: wait_ms - browser})[0]


def _fullest(lanes: dict[Bound, float]) -> tuple[Bound, float]:
    return max(lanes.items(), key=lambda lane: lane[1])
