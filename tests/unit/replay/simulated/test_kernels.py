"""`kernels` gives each kernel its share of a run."""

from pytest import approx

from pyengine.measurements.kernels.options import KernelsOptions
from pyengine.measurements.kernels.saved import KERNELS
from tests.unit.replay.simulated.costs import LAUNCH_NS, PASS_NS, WORKGROUP_SIZE
from tests.unit.replay.simulated.frames import Frame

WORKGROUPS = 500


def test_kernels_mixed_in_three_passes_are_ranked_with_their_true_times(replay):
    frame = Frame()
    thread_ns = [("matmul", 16), ("matmul", 8), ("softmax", 10), ("work", 1), ("add", 2)]
    large, small, softmax, work, add = (frame.kernel(name, ns - 1) for name, ns in thread_ns)
    for _ in range(3):
        layer = [work, large, work, softmax, work, small, add, work]
        frame.compute("layer", [(kernel, WORKGROUPS) for kernel in layer])
    result = replay(KERNELS, frame, KernelsOptions())

    def ms(calls, all_threads_ns):
        return (calls * LAUNCH_NS + WORKGROUPS * WORKGROUP_SIZE * all_threads_ns) / 1e6

    true_ms = {"matmul": ms(6, 72), "softmax": ms(3, 30), "work": ms(12, 12), "add": ms(3, 6)}
    whole_ms = sum(true_ms.values()) + 3 * PASS_NS / 1e6
    found_ms = {kernel.name: kernel.time.mean_ms for kernel in result.kernels}
    assert list(found_ms) == list(true_ms)
    assert found_ms == approx(true_ms, abs=0.01 * whole_ms)
    matmul = result.kernels[0]
    assert result.share(matmul.time) == approx(true_ms["matmul"] / whole_ms, abs=0.02)
    assert [shape.pipeline for shape in matmul.shapes] == [1, 2]
    assert (result.whole.mean_ms, result.total.mean_ms) == approx((whole_ms, whole_ms), rel=0.01)
