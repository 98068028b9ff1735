"""A browser that dies, and a GPU that is busy, are named as what they are."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from gpulens._browser.launch import BrowserOptions, open_browser
from gpulens._cli.app import run
from gpulens._errors import Error
from gpulens._sources.page import PageClosedError, open_page
from tests.browser.probe.driver import PAGES, Watched

# To the page and the probe, a GPU that compiles and one that runs this are the same.
BUSY_PAGE = """<script type="module">
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const code = `@group(0) @binding(0) var<storage, read_write> state: u32;
  @compute @workgroup_size(1) fn main() {
    for (var i = 0u; i < 60000u; i++) { for (var j = 0u; j < 60000u; j++) {
      state = state * 1664525u + j;
    } }
  }`;
const compute = { module: device.createShaderModule({ code }) };
const pipeline = device.createComputePipeline({ layout: "auto", compute });
const buffer = device.createBuffer({ size: 4, usage: GPUBufferUsage.STORAGE });
const entries = [{ binding: 0, resource: { buffer } }];
const encoder = device.createCommandEncoder();
const pass = encoder.beginComputePass();
pass.setPipeline(pipeline);
pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
pass.dispatchWorkgroups(60000);
pass.end();
device.queue.submit([encoder.finish()]);
</script>"""


def poll_after_signal(number):
    """What the source raised, and what then came out of the browser's block."""
    raised = []
    with (
        pytest.raises(Error) as outcome,
        open_browser(BrowserOptions(software=True)) as browser,
        open_page(browser, f"{PAGES}?loops.animated", timing=True) as source,
    ):
        page = Watched(source)
        page.frames(1)
        os.kill(browser.process.pid, number)
        try:
            page.until(lambda: False)
        except Error as error:
            raised.append(error)
            raise
    return raised[0], outcome.value


def test_a_killed_browser_is_not_taken_for_a_closed_page():
    with ThreadPoolExecutor(1) as thread:
        first, outcome = thread.submit(poll_after_signal, signal.SIGKILL).result()
    # `attach` would go on after a closed page.
    assert not isinstance(first, PageClosedError)
    assert "The browser crashed or was killed (SIGKILL)" in str(outcome)


def test_a_browser_that_is_told_to_end_is_named_too():
    with ThreadPoolExecutor(1) as thread:
        _, outcome = thread.submit(poll_after_signal, signal.SIGTERM).result()
    assert str(outcome).startswith("The browser was closed")


def test_a_gpu_that_has_not_finished_is_named_and_not_the_set_up(tmp_path, capsys):
    (tmp_path / "index.html").write_text(BUSY_PAGE)
    options = ["--gpu", "software", "--timeout", "5", "-o", str(tmp_path / "busy.gpulens")]
    assert run(["record", str(tmp_path), *options]) == 3
    said = capsys.readouterr().err
    assert "still compiling" in said and "raise --timeout" in said
    assert "doctor" not in said and "stopped submitting" not in said
