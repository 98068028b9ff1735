"""Sweeps in which WebGPU rejects one value."""

import pytest

import gpulens

PAGE = """<script type="module">
const size = new URLSearchParams(location.search).get("threads");
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const code = `@compute @workgroup_size(${size}) fn main() {}`;
const compute = { module: device.createShaderModule({ code }) };
const pipeline = device.createComputePipeline({ layout: "auto", compute });
(function frame() {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass({ label: "work" });
  pass.setPipeline(pipeline);
  pass.dispatchWorkgroups(64);
  pass.end();
  device.queue.submit([encoder.finish()]);
  requestAnimationFrame(frame);
})();
</script>"""
SCENE = """
from pyengine import ComputePass, Control, Dispatch, Scene

class Threads(Scene):
    def controls(self):
        return [Control("threads", 64, 1, 4096, 1)]

    def build(self):
        code = f"@compute @workgroup_size({int(self.values['threads'])}) fn main() {{}}"
        module = self.device.createShaderModule(code=code)
        pipeline = self.device.createComputePipeline(layout="auto", compute={"module": module})
        return [ComputePass("work", [Dispatch(pipeline, 64)])]
"""


@pytest.fixture(autouse=True)
def few_rounds(monkeypatch):
    """No change is this large, so the values are soon found the same, on any machine."""
    monkeypatch.setattr("gpulens._tasks.sweep.DEFAULT_THRESHOLD_PCT", 10_000)


def swept(path, text):
    path.write_text(text)
    return gpulens.sweep(path, threads=[32, 4096, 64]).points


def test_a_pages_invalid_workgroup_size_has_webgpus_error_and_the_others_their_times(tmp_path):
    first, invalid, last = swept(tmp_path / "index.html", PAGE)
    assert invalid.gpu_ms is None and "4096" in invalid.error and "exceed" in invalid.error
    assert first.gpu_ms > 0 and last.gpu_ms > 0 and first.error is last.error is None


def test_a_scenes_invalid_workgroup_size_has_webgpus_error_and_the_others_their_times(tmp_path):
    first, invalid, last = swept(tmp_path / "threads.py", SCENE)
    assert invalid.gpu_ms is None and "exceed" in invalid.error
    assert first.gpu_ms > 0 and last.gpu_ms > 0 and first.error is last.error is None


def test_a_value_outside_a_scenes_range_has_that_error_and_the_others_their_times(tmp_path):
    first, invalid, last = swept(tmp_path / "threads.py", SCENE.replace("4096", "128"))
    assert invalid.gpu_ms is None and "from 1 to 128, not '4096'" in invalid.error
    assert first.gpu_ms > 0 and last.gpu_ms > 0 and first.error is last.error is None
