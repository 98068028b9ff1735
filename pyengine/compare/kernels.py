"""Matches the kernels that two captures hold by name, wherever they run in their passes."""

import contextlib
from dataclasses import replace

from pyengine.analysis.own_streams import results_of_main_load
from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.estimate import Estimate
from pyengine.compare.gate import TOTAL
from pyengine.compare.ratios import replayed_ratio
from pyengine.compare.verdicts import Change, Evidence, Seen, judge
from pyengine.measurements.kernels.saved import KERNELS, KernelsResult


def compare_kernels(a: Recorder, b: Recorder, threshold_pct: float) -> list[Change]:
    """Returns each kernel's change, if both sides hold kernels. Times in the noise are None."""
    before, after = _times(a), _times(b)
    if not (before and after):
        return []
    evidence = [
        Evidence(
            name,
            _seen(before, name),
            _seen(after, name),
            replayed_ratio(before.get(name), after.get(name)),
        )
        for name in after | before
    ]
    changes = judge(evidence, Evidence(TOTAL, None, None, None), threshold_pct, []).passes
    return [replace(change, gate=None) for change in changes]


def _times(recorder: Recorder) -> dict[str, Estimate | None]:
    """Returns each kernel's time, from the latest result that can be read."""
    for data in (each.data for each in reversed(results_of_main_load(recorder, KERNELS))):
        with contextlib.suppress(codec.DecodeError):
            return {
                kernel.name: kernel.time if kernel.time and kernel.time.above_noise else None
                for kernel in codec.decode(KernelsResult, data, KERNELS).kernels
            }
    return {}


def _seen(times: dict[str, Estimate | None], name: str) -> Seen | None:
    time = times.get(name)
    return Seen(time.mean_ms if time else None, None) if name in times else None
