"""Kernels of pages whose costs are known, of a decoder, and of real runtimes."""

import json
import statistics

import pytest

from gpulens._site import STATIC
from gpulens._sources.page import probe_code
from pyengine.analysis.runs import find_runs
from pyengine.measurements.kernels.options import KernelsOptions
from pyengine.measurements.kernels.saved import KERNELS, KernelsResult
from pyengine.measurements.kernels.usual_run import find_usual, live_times
from tests.browser.probe.installed_apps import install_apps, install_minilm
from tests.browser.probe.test_runs import assert_agrees
from tests.browser.replay.conftest import INDEX, QUICK, printed

CALLS = {"matmul": 6, "softmax": 3, "work": 12, "add": 3}


def kernels_of(page, run=None, seconds=QUICK, runs=3):
    page.until(lambda: len(find_runs(page.recorder.streams, run or "")) >= runs)
    options = KernelsOptions(run, seconds, find_usual(page.recorder, run).dispatches)
    return page.result(KernelsResult, KERNELS, options)


def calls(result):
    return {kernel.name: kernel.calls for kernel in result.kernels}


def test_kernels_mixed_in_a_pass_over_three_submits_are_counted(arm):
    result = kernels_of(arm("kernels.known&loop=runs&rounds=1&spinner=1"))
    matmul = next(kernel for kernel in result.kernels if kernel.name == "matmul")
    assert (calls(result), result.passes, result.quality.verified) == (CALLS, 3, True)
    assert sorted((s.pipeline, s.workgroups, s.bound_bytes, s.calls) for s in matmul.shapes) == [
        (1, (4, 1, 1), 4 + 4096, 3),
        (2, (4, 1, 1), 4 + 4096, 3),
    ]
    add = next(kernel for kernel in result.kernels if kernel.name == "add")
    assert [shape.workgroups for shape in add.shapes] == [None]
    parts_ms = sum(kernel.time.mean_ms for kernel in result.kernels) + result.fixed.mean_ms
    assert parts_ms == pytest.approx(result.total.mean_ms, abs=1e-5)


def test_named_run_spans_its_readbacks_and_leaves_out_what_lies_between_runs(arm):
    result = kernels_of(arm("kernels.known&loop=runs&rounds=1&steps=1"), "infer")
    assert (calls(result), result.quality.verified) == (CALLS, True)


def test_decoder_gives_the_same_tokens_after_replays_and_its_weights_are_not_copied(
    arm, monkeypatch
):
    monkeypatch.setattr(probe_code, "LIMIT_BYTES", 2**23)
    target = f"kernels.decode&loop=runs&pause=20&weightBytes={2**24}"
    page = arm(target)
    for _ in range(2):
        result = kernels_of(page, seconds=0.3)
        assert calls(result) == {"project": 4, "append": 2, "attend": 2}
        assert result.quality.verified
    made = page.page.evaluate("kit.tokens.length")
    page.until(lambda: len(find_runs(page.recorder.streams)) > made)
    tokens, errors = page.page.evaluate("[kit.tokens, kit.errors]")
    alone = arm(f"kernels.decode&loop=runs&runs={len(tokens)}", arming=None).page
    alone.wait_for_function(f"kit.tokens.length == {len(tokens)}", polling=50)
    assert (tokens, errors) == (alone.evaluate("kit.tokens"), [])
    assert len(set(tokens)) == len(tokens)
    # A run that was kept waiting for a replay is no slow run.
    ends = [run.submits[-1].frame.raw.number for run in find_runs(page.recorder.streams)]
    assert min(ends) < result.frame < max(ends)
    assert result.frame not in ends


def test_frame_with_no_dispatch_is_refused(arm):
    page = arm("costs.known&rounds=1")
    page.start(KERNELS, KernelsOptions())
    assert "has no kernels" in page.end().problem.message
    page.goes_on()


@pytest.mark.parametrize(
    ("app", "kernel", "count"), [("tfjs", "MatMulReduceProgram", 2), ("minilm", "Softmax", 6)]
)
def test_real_runtime_is_verified_and_timed_as_by_its_own_stopwatch(arm, app, kernel, count):
    apps = install_apps()
    page = arm(install_minilm(apps) if app == "minilm" else apps / app, root=apps)
    page.until(lambda: len(find_runs(page.recorder.streams)) >= (4 if app == "minilm" else 30))
    result = kernels_of(page)
    assert result.quality.verified
    assert calls(result).get(kernel) == count, calls(result)
    runs = find_runs(page.recorder.streams)
    # The replay held the run after these.
    before = [
        run for run in runs if run.submits[-1].frame.raw.number < result.frame - result.frames + 1
    ]
    assert_agrees(before, page.page.evaluate("stopwatch"))
    wall_ms = live_times(page.recorder, result).wall_ms
    assert wall_ms == pytest.approx(statistics.mean(run.wall_ms for run in before[1:]))


@pytest.mark.quick("kernels")
def test_page_that_decodes_a_few_tokens_and_stops_gives_a_token_and_a_capture(
    start_gpulens, tmp_path
):
    target, output = f"{INDEX}?kernels.decode&loop=runs&runs=3", tmp_path / "kernels.gpulens"
    options = ["--seconds", QUICK, "--json", "-o", output]
    result = json.loads(printed(start_gpulens("kernels", target, *options)))
    assert (result["dispatches"], result["verified"], result["first_run"]) == (8, True, False)
    assert result["gpu_ms"] > 0 and result["wall_ms"] > 0
    means = [kernel["mean_ms"] for kernel in result["kernels"]]
    assert means == sorted(means, reverse=True)
    assert "8 dispatches in 2 compute passes" in printed(start_gpulens("report", output))


def test_page_that_loads_its_weights_and_runs_once_has_none_of_them_copied(arm, monkeypatch):
    monkeypatch.setattr(probe_code, "LIMIT_BYTES", 2**17)
    target = "kernels.decode&loop=runs&runs=1&tokens=1"
    page = arm(target, arming=probe_code.Arming(catch_frame=0))
    result = page.result(KernelsResult, KERNELS, KernelsOptions(None, QUICK))
    assert (result.dispatches, result.quality.verified) == (64, True)


@pytest.mark.usefixtures("site")
def test_scene_gives_the_kernels_of_its_compute_passes(start_gpulens):
    options = ["--seconds", QUICK, "--size", "64x64", "--json"]
    result = json.loads(printed(start_gpulens("kernels", "calibration", *options)))
    assert result["verified"]
    assert result["dispatches"] == sum(kernel["calls"] for kernel in result["kernels"]) > 0
    assert all(shape["bound_bytes"] for k in result["kernels"] for shape in k["shapes"])


def test_every_way_to_write_a_buffer_counts_as_a_write(browser):
    writing = """a[i[0]].x = 1; (b)[0] += 1; (c[0]).y >>= 1; d.e[0]++; let p = &(f[0]);
        atomicAdd(&g, 1); for (;; h[0]--) {} if (x) {k[0]=1;}"""
    reading = """y = r[0]; if r[0] >= 1 && r[1] == 2 && r[2] != 3 && r[3] <= 4 {} y.r = 1;
        y[r[0]] = arrayLength(&r);"""
    source = (STATIC / "probe/replay/writes.js").read_text().replace("export ", "")
    with browser.private_tab() as tab:
        call = f"code => {{ {source}; return [...writtenNames(code)]; }}"
        assert set(tab.evaluate(call, writing + reading)) == set("abcdfghkpy")
