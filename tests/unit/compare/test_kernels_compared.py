"""Two captures that hold kernels."""

import pytest

from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.estimate import Estimate, ReplayQuality
from pyengine.compare.kernels import compare_kernels
from pyengine.measurements.kernels.saved import KERNELS, KernelsResult, KernelTime


def holding(**means_ms):
    times = {name: Estimate(ms, (ms - 0.01, ms + 0.01), 30) for name, ms in means_ms.items()}
    kernels = tuple(KernelTime(name, time, ()) for name, time in times.items())
    result = KernelsResult(0, kernels, 1, None, None, None, ReplayQuality())
    recorder = Recorder()
    recorder.measurements.append(Measurement(KERNELS, 0, codec.encode(result)))
    return recorder


def test_kernels_are_matched_by_name_whatever_their_order():
    a = holding(matmul=2, softmax=1, gelu=0.5, add=0.001)
    b = holding(softmax=3, matmul=2, relu=0.1, add=0.002)
    changes = compare_kernels(a, b, 5)
    assert [(change.name, change.verdict) for change in changes] == [
        *(("softmax", "slower"), ("matmul", "same"), ("relu", "added")),
        *(("add", "unclear"), ("gelu", "removed")),
    ]
    assert changes[0].change_pct == pytest.approx(200)
    assert (changes[3].a_ms, changes[3].change_pct) == (None, None)


def test_side_with_no_readable_kernels_leaves_them_out():
    damaged = Recorder()
    damaged.measurements.append(Measurement(KERNELS, 0, {"frame": "x"}))
    assert compare_kernels(holding(matmul=1), damaged, 5) == []
