"""`pyengine.bench` on a real device, in the plain page."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
HALF_AN_HOUR_MS = 1_800_000


@pytest.fixture(scope="module")
def run(plain_page):
    plain_page.python(f"import micropip\nawait micropip.install({plain_page.numpy_url!r})")
    yield lambda *call: plain_page.call("bench_cases", *call)
    # WebGPU also prints a warning for the shaders that are wrong on purpose.
    complaints, plain_page.complaints = plain_page.complaints, []
    assert [text for text in complaints if "WGSL" not in text] == []


def delayed_intervals(result):
    """Those that hold the planted hour. It must be in all of an interval's samples, or in none."""
    intervals = result["phases"] | {"numpy": result["numpy"]}
    held = {
        name: {time_ms > HALF_AN_HOUR_MS for time_ms in interval["samples_ms"]}
        for name, interval in intervals.items()
    }
    assert all(len(answers) == 1 for answers in held.values()), held
    return {name for name, answers in held.items() if answers == {True}}


@pytest.mark.parametrize("boundary", ["construct", "compile", "upload", "first_run", "readback"])
def test_a_planted_delay_moves_its_interval_and_end_to_end_only(run, boundary):
    assert delayed_intervals(run("with_delay", boundary)) == {boundary, "end_to_end"}


@pytest.mark.parametrize("place", ["warm", "numpy"])
def test_a_delay_in_warmed_work_is_not_in_end_to_end(run, place):
    assert delayed_intervals(run("with_delay", place)) == {place}


@pytest.mark.parametrize("place", ["adapter", "check"])
def test_adapter_set_up_and_checking_are_in_no_interval(run, place):
    assert delayed_intervals(run("with_delay", place)) == set()


def test_the_load_that_keeps_a_real_gpu_busy_is_in_no_interval(run):
    # The load reuses one pipeline, so each of its submits carries the "warm" delay.
    result = run("as_on_hardware", "warm")
    assert not result["conditions"]["software"]
    assert delayed_intervals(result) == {"warm"}
    assert result["phases"]["warm"]["max_ms"] < 3 * HALF_AN_HOUR_MS


def test_doubling_the_length_doubles_the_checksum(run):
    results = [run("built_in", {}, {"length": n, "samples": 1}) for n in (4096, 8192)]
    assert [result["output"]["checksum"] for result in results] == [26_624, 53_248]
    assert results[0]["output"]["first"] == [3, 4, 7, 12]


def test_a_length_past_one_dimension_of_workgroups_is_still_right(run):
    length = 65_535 * 64 + 5
    result = run("built_in", {}, {"length": length, "samples": 1, "warmups": 0})
    assert result["output"]["checksum"] == 26 * (length // 4) + 3


def test_a_repeat_never_compiles_the_same_text_and_leaves_no_buffer(run):
    results = [run("built_in", {}, {"samples": 2}) for _ in range(2)]
    sources = [text for result in results for text in result["sources"] if "LENGTH" in text]
    # Two samples each of compile and end to end, and the kernel of the warm runs.
    assert len(set(sources)) == len(sources) == 2 * 5
    for result in results:
        counts = {step["after"]: step["count"] for step in result["cache"]}
        assert counts == {"construct": 0, "compile": 1, "first run": 1, "warm runs": 1}
        assert result["live_buffers"] == 0


def test_a_short_kernel_on_a_stock_clock_is_batched_and_says_so(run):
    result = run("built_in", {"stockClock": True}, {"length": 4, "samples": 25})
    on_gpu = result["phases"]["warm_gpu"]
    assert result["conditions"]["gpu_clock_step_ns"] == 65_536
    assert on_gpu["batch"] > 1
    steps = [time_ms * on_gpu["batch"] / 0.065536 for time_ms in on_gpu["samples_ms"]]
    assert steps == pytest.approx([round(count) for count in steps])
    assert len(steps) == 25 and min(steps) > 9.9
    assert any(f"warm, GPU ({on_gpu['batch']:,} runs)" in note for note in result["notes"])


def test_without_timestamps_there_is_wall_time_only(run):
    result = run("built_in", {"noTimestamps": True}, {"samples": 2})
    on_gpu = result["phases"]["warm_gpu"]
    assert (on_gpu["samples"], on_gpu["median_ms"], on_gpu["gb_per_s"]) == (0, None, None)
    assert result["phases"]["warm"]["samples"] == 2
    assert any("no timestamp queries" in note for note in result["notes"])


def test_a_shape_that_is_not_compiled_in_adds_no_pipeline_and_a_huge_one_is_refused(run):
    reused, refused = run("shape_free_sweep")["sweep"]
    assert (reused["cache_count"], reused["cache_cause"]) == (1, "")
    assert reused["checksum"] == 128 * 127
    assert "65,536 workgroups" in refused["refusal"] and refused["warm"] is None


def test_a_reduction_over_bytes_with_a_uniform_may_add_to_its_output(run):
    result = run("scaled_sum")
    assert result["output"]["first"] == [3 * sum(range(0, 14, 2))]
    assert result["conditions"]["dtype"] == "uint32"


@pytest.mark.parametrize(
    ("body", "changes", "message"),
    [
        ("y[i] = 2 * x[i] + f32(i == 9);", {}, r"Wrong output.*1 of 64.*output\[9\]: 19.0.*18.0"),
        ("x[i] *= 2; y[i] = x[i];", {}, "first run was right, so the kernel changes its inputs"),
        ("y[i] = nothing;", {}, "line 6, column 39: unresolved value 'nothing'"),
        ("y[i] = f32(2 * i);", {}, "must use every binding"),
        ("y[i] = 2 * x[i];", {"constants": {"ABSENT": 1}}, "ABSENT.*constants"),
        ("y[i] = 2 * x[i];", {"entry_point": "absent"}, "absent.*entry_point"),
    ],
)
def test_a_wrong_kernel_fails_with_the_cause(run, body, changes, message):
    failure = run("failure", body, changes)
    assert re.search(message, failure), failure


def test_the_guides_api_example_runs(run, plain_page):
    for name in ("matmul.py", "matmul.wgsl"):
        text = (ROOT / "examples" / name).read_text(encoding="utf-8")
        plain_page.python(f"import pathlib; pathlib.Path({name!r}).write_text({text!r})")
    plain_page.python("import importlib; importlib.invalidate_caches()")
    guide = (ROOT / "docs/python/bench.md").read_text(encoding="utf-8")
    (example,) = [
        block for block in re.findall(r"```python\n(.*?)```", guide, re.S) if "await" in block
    ]
    assert plain_page.python(f"{example}\nresult.verified and result.conditions.length") == 64
