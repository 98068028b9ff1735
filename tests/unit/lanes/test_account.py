"""The account of a frame, on a simulated page whose true times are known."""

import json

import pytest
from pytest import approx

import gpulens
from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.lanes.account import account_of
from pyengine.analysis.lanes.calls import call_costs, counted_calls
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.summary import summarize
from pyengine.capture.file import from_bytes, save_capture, to_bytes
from pyengine.capture.location import CodeLocation
from pyengine.capture.tracks import CallLog, CallSite, Track
from pyengine.compare.script_causes import script_causes
from pyengine.present.problems import script
from tests.unit.lanes.simulated import ORIGIN_MS, page
from tests.unit.released.stand_ins import SAVED, run_command

WORK = {
    "v@probe tick flock": 30,
    "v@probe tick flock sqrt@": 10,
    "v@probe tick render@lib walk@lib walk@lib": 20,
    "v@probe tick render@lib @probe forward@probe writeBuffer@": 4,
    "v@probe tick render@lib @probe forward@probe @probe forward@probe writeBuffer@": 8,
    "v@probe tick render@lib @probe": 5,
    "v@probe tick render@lib @probe readBack@probe copy@probe submit@": 3,
    "(garbage_collector)@": 6,
}
LIGHT = [("WebGPU", 0, 2, 2)]


def test_time_goes_to_functions_calls_and_garbage_and_the_probes_to_no_lane():
    account = account_of(page(WORK, LIGHT))
    main = account.submitting
    parts = (main.functions, main.calls, main.gc, main.probe, account.script)
    assert [each.mean_ms for each in parts] == approx([60, 12, 6, 8, 78], abs=1)
    assert account.bound is Bound.CPU
    times = {
        f.location.function: [each.mean_ms for each in (f.self_time, f.charged, f.total)]
        for f in account.functions
    }
    assert times["flock"] == approx([40, 40, 40], abs=1)
    assert times["tick"] == approx([0, 20, 72], abs=1)
    assert times["walk"] == approx([20, 20, 20], abs=1), "Recursion counts once."
    [flame] = account.flames
    assert sum(flame.self_ms) == approx(account.script.mean_ms)
    assert "probe" not in {each.location.file for each in flame.tree.functions}


def test_intervals_hold_the_true_time_about_as_often_as_they_say():
    accounts = (account_of(page({"a": 7.3, "b": 2.1}, frames=20, seed=seed)) for seed in range(40))
    intervals = [account.functions[0].self_time.ci95_ms for account in accounts]
    assert sum(low <= 7.3 <= high for low, high in intervals) >= 35
    assert max(high - low for low, high in intervals) < 2


@pytest.mark.parametrize(
    ("cpu_ms", "gpu_ms", "software", "browser_ms", "bound"),
    [
        (90, 1, False, 90, Bound.BROWSER),
        (5, 1, False, 89, Bound.BROWSER),
        (5, 88, False, 5, Bound.GPU),
        (5, 1, True, 5, Bound.UNKNOWN),
    ],
    ids=["working", "held up in the driver", "waiting for the GPU", "waiting for SwiftShader"],
)
def test_gpu_process_limits_only_by_its_own_work(cpu_ms, gpu_ms, software, browser_ms, bound):
    recorder = page({"tick": 8}, [("WebGPU", 5, 90, cpu_ms)], gpu_ms=gpu_ms, software=software)
    account, level = account_of(recorder), summarize(recorder.main.frames, 1).headline
    assert account.browser.mean_ms == approx(browser_ms, abs=0.01)
    assert account.bound is level.bound is bound


def test_call_that_waits_for_the_browser_and_forced_layout_are_not_script():
    spans = [("WebGPU", 0, 95, 95), ("CommandBufferProxyImpl::WaitForToken", 0, 70, 0)]
    work = {"tick writeBuffer@": 80, "tick get_offsetWidth@": 18}
    account = account_of(page(work, [*spans, ("Layout", 80, 18, 18)]))
    main = account.submitting
    assert [t.mean_ms for t in (account.script, main.stall, main.layout)] == approx(
        [10, 70, 18], abs=1
    )
    assert account.bound is Bound.BROWSER


def test_wait_leaves_out_what_the_gpu_and_the_browser_do_meanwhile():
    account = account_of(page({"tick": 10}, [("WebGPU", 20, 15, 15)], gpu_ms=5, cpu_wait_ms=85))
    assert (account.wait.mean_ms, account.bound) == (approx(65, abs=0.5), Bound.WAIT)


def test_trace_with_other_names_leaves_the_lane_unknown():
    account = account_of(page({"tick": 8}, [("Renamed", 0, 90, 90)]))
    assert account.browser is None and account.bound is Bound.UNKNOWN


def test_capture_keeps_tracks_that_are_unknown_or_damaged_and_reads_the_others():
    recorder = page(WORK, LIGHT)
    others = [Track("weather", {"rain": [1, 2]}), Track("samples", {"nodes": [99]})]
    recorder.add_tracks(others)
    again = Recorder.from_capture(from_bytes(to_bytes(recorder.capture())))
    assert again.capture().tracks[-2:] == others
    assert account_of(again) == account_of(recorder)


def test_calls_are_counted_by_line_and_share_their_functions_time():
    recorder = page({"tick writeBuffer@": 40, "load@lib createBuffer@": 10})
    here, there, awaits = (CodeLocation("main.js", line, "tick") for line in (11, 12, 30))
    sites = [
        *(CallSite("writeBuffer", at) for at in (here, there)),
        CallSite("createBuffer", awaits),
    ]
    rows = [(0, 500, 8000, 3.0), (1, 1, 64, 1.0), (2, 2, 32, 1.0)]
    # Counting began in the middle of a frame.
    submits = [
        (1049, [(0, 7, 112, 0.1)]),
        *((100 * number + 49, rows) for number in (11, 12, 13, 14)),
    ]
    recorder.add_tracks([CallLog(ORIGIN_MS, 1020, sites, submits).as_track()])
    costs = call_costs(account_of(recorder), counted_calls(recorder))
    assert {c.source: (c.count, c.size_bytes, c.time.mean_ms) for c in costs} == {
        here: (500, 8000, approx(30, abs=1)),
        there: (1, 64, approx(10, abs=1)),
        awaits: (2, 32, approx(10, abs=1)),
    }


def test_problems_name_the_costly_function_the_caller_of_a_library_and_the_garbage():
    garbage = {"tick flock": 1e5, "tick spawn clone@lib": 3e6, "v@probe": 1e6}
    found = list(script.problems(page(WORK, garbage=garbage)))
    assert [(p.kind, p.object, round(p.cost_ms)) for p in found] == [
        ("function", "flock", 40),
        ("function", "tick", 20),
        ("garbage", "spawn", 6),
    ]
    assert "render" in found[1].text and "3 MB a frame" in found[2].text


def test_light_page_has_no_problem_and_the_probes_garbage_is_not_the_pages():
    recorder = page({"tick": 4, "(garbage_collector)@": 6}, garbage={"tick": 1e4, "v@probe": 5e6})
    assert list(script.problems(recorder)) == []


def test_engine_with_a_loop_of_its_own_is_a_problem_with_no_source():
    [problem] = script.problems(page({"loop@lib cull@lib": 50, "loop@lib update": 2}))
    assert (problem.object, problem.source, round(problem.cost_ms)) == ("cull", None, 50)


def test_comparison_names_the_function_and_the_call_that_grew():
    a = account_of(page({"tick flock": 30, "tick writeBuffer@": 5}))
    b = account_of(page({"tick flock": 30, "tick sort": 20, "tick writeBuffer@": 15}, seed=1))
    assert [(c.name, round(c.growth.mean_ms)) for c in script_causes(a, b)] == [
        ("sort, main.js:10", 20),
        ("writeBuffer calls from main.js:10", 10),
    ]
    assert (
        script_causes(a, account_of(page({"tick flock": 30, "tick writeBuffer@": 5}, seed=2))) == []
    )


def test_compare_why_names_the_function_from_two_sampled_captures(tmp_path):
    files = [tmp_path / "a.gpulens", tmp_path / "b.gpulens"]
    for file, work in zip(files, ({"flock": 30}, {"flock": 30, "sort": 40}), strict=True):
        save_capture(page(work, frames=200).capture(), file)
    [cause] = gpulens.compare(*files, why=True).causes
    assert (cause.name, cause.b_ms) == ("sort, main.js:10", approx(40, abs=1))


def test_command_reads_a_sampled_capture_and_escapes_its_names(tmp_path):
    save_capture(page({"tick <b>\x1b[2J": 80}, LIGHT).capture(), file := tmp_path / "a.gpulens")
    status, text = run_command("cpu", file, "-o", tmp_path / "a.html")
    assert status == 0 and text.startswith("Limited by JavaScript: 10 fps.") and "\x1b" not in text
    assert "&lt;b&gt;" in (tmp_path / "a.html").read_text(encoding="utf-8")
    result = json.loads(run_command("cpu", file, "--json")[1])
    assert (result["bound"], result["functions"][0]["own"]) == ("cpu", True)
    assert (result["period_ms"], result["browser_ms"]) == approx((100, 2), abs=0.01)


def test_file_from_the_script_has_unknown_lanes_and_says_so():
    result = gpulens.cpu(SAVED / "script.gpulens")
    assert (result.browser_ms, result.gc_ms, result.functions, result.calls) == (None, None, [], [])
    assert result.gpu_ms > 0 and all("unknown" in note for note in result.notes) and result.notes


@pytest.mark.parametrize(
    ("target", "arguments", "message"),
    [
        ("http://localhost:5173", {"frames": 1}, "Give 2 or more"),
        ("http://localhost:5173", {"frames": 9, "seconds": 1}, "cannot be given with"),
        (SAVED / "script.gpulens", {"seconds": 1}, "is a capture"),
    ],
)
def test_bad_argument_is_refused_before_a_browser(target, arguments, message):
    with pytest.raises(gpulens.InputError, match=message):
        gpulens.cpu(target, **arguments)
