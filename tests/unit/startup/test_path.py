"""Simulated loads, whose every millisecond is known."""

import pytest

from gpulens._sources.page.collectors.v8 import samples_of
from pyengine.analysis.startup.load import by_cause, load_of
from pyengine.capture.loading import FirstSubmit, LoadLog, PipelineCall, Wait
from pyengine.capture.model import AdapterInfo, StreamInfo
from pyengine.capture.tracks import BrowserTrace, SpanKind, TraceSpan
from pyengine.present.problems.startup import problems
from tests.unit.analysis.synthetic import frame, record
from tests.unit.lanes import simulated
from tests.unit.lanes.simulated import ORIGIN_MS, THREAD, locate

STREAM = StreamInfo("s", AdapterInfo(), "page", "page", cpu_origin_ms=ORIGIN_MS)
IDLE = "(idle)@"
DEVICE = Wait("device", 0, 10, "requestDevice")


def profile(turns, start_ms=0):
    """The thread runs each stack of `turns` for its milliseconds."""
    nodes = simulated._nodes([stack for stack, _ in turns])
    ids = [nodes[tuple(stack.split())]["id"] for stack, ms in turns for _ in range(ms)]
    times = {"timeDeltas": [1000] * len(ids), "startTime": 1000 * start_ms}
    return {"nodes": list(nodes.values()), "samples": ids, **times}


def loaded(profiles, waits, first, pipelines=(), spans=()):
    recorder = record([frame([(0, 1)], cpu_start_ms=first.submit_ms)], stream=STREAM)
    log = LoadLog(ORIGIN_MS, True, False, [], list(pipelines), waits, {"drawn": first})
    samples = samples_of(profiles, THREAD, ORIGIN_MS, locate)
    trace = BrowserTrace(ORIGIN_MS, ORIGIN_MS + 1e4, tuple(SpanKind), list(spans))
    recorder.add_tracks(each.as_track() for each in (log, samples, trace))
    return recorder


def download(name, start_ms, end_ms):
    return Wait("download", start_ms, end_ms, address=f"http://host/{name}", size_bytes=4_000_000)


def planted():
    """A download of 800 ms, a function of 500, and a compile of 400. Music loads beside them."""
    turns = [(IDLE, 810), ("main buildTerrain", 500), (IDLE, 1000)]
    waits = [DEVICE, download("level.bin", 10, 810), download("music.ogg", 10, 2200)]
    call = PipelineCall("createRenderPipeline", "Dragon", 1309, used_ms=1310)
    span = TraceSpan("compile", 1310, 400, 400, "CreateRenderPipeline", "Dragon")
    return loaded([profile(turns)], waits, FirstSubmit(1310, 1730), [call], [span])


def causes(recorder):
    return {(c.phase, c.name): ms for c, ms in by_cause(load_of(recorder).steps).items() if ms > 2}


def test_planted_times_come_out_and_a_download_beside_them_has_none():
    expected = {
        ("device", "requestDevice"): 10,
        ("download", "level.bin"): 800,
        ("script", "buildTerrain"): 500,
        ("compile", "Dragon"): 400,
        ("gpu", ""): 20,
    }
    assert causes(planted()) == pytest.approx(expected, abs=2)


def test_each_large_cause_is_a_problem_with_its_object():
    found = {each.kind: each for each in problems(planted())}
    assert {kind: each.object for kind, each in found.items()} == {
        "download": "level.bin",
        "function": "buildTerrain",
        "compile": "Dragon",
    }
    assert found["download"].text.startswith("Slow start: downloading takes 80")
    assert "level.bin (4" in found["download"].text and "Async" in found["compile"].advice
    assert str(found["function"].source) == "main.js:10"


def test_script_that_is_parsed_as_it_comes_is_a_download_until_it_has_arrived():
    turns, parsing = [(IDLE, 710), ("main", 20)], TraceSpan("parse", 20, 690)
    waits = [DEVICE, download("game.js", 10, 510)]
    found = causes(loaded([profile(turns)], waits, FirstSubmit(730, 731), spans=[parsing]))
    times_ms = found["download", "game.js"], found["page", "parsing scripts"]
    assert times_ms == pytest.approx((500, 200), abs=2)


@pytest.mark.parametrize(("ms", "kinds"), [(600, []), (1500, ["compile"])])
def test_an_engines_building_of_shaders_is_a_problem_only_if_it_takes_unusually_long(ms, kinds):
    turns = [(IDLE, 10), ("main buildShader@lib", ms)]
    recorder = loaded([profile(turns)], [DEVICE], FirstSubmit(10 + ms, 11 + ms))
    assert [each.kind for each in problems(recorder)] == kinds


def test_wait_for_a_timer_is_left_unexplained_and_is_no_problem():
    recorder = loaded([profile([(IDLE, 1010), ("draw", 10)])], [DEVICE], FirstSubmit(1020, 1021))
    assert causes(recorder)["other", ""] == pytest.approx(1000, abs=2)
    assert list(problems(recorder)) == []


def test_time_in_which_the_sampler_restarts_is_not_the_next_functions():
    profiles = [profile([(IDLE, 10)]), profile([("main", 50)], start_ms=110)]
    found = causes(loaded(profiles, [DEVICE], FirstSubmit(160, 161)))
    assert (found["probe", ""], found["script", "main"]) == pytest.approx((100, 50), abs=2)


def test_start_that_the_sampler_missed_is_not_explained():
    late = profile([("main", 500)], start_ms=2000)
    assert load_of(loaded([late], [DEVICE], FirstSubmit(2400, 2410))) is None
