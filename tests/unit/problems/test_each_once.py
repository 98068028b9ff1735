"""A fault is listed once, under its own name, and a larger fault beside it does not hide it."""

import pytest
from pytest import approx

from pyengine.analysis.bottleneck import Bound
from pyengine.capture.contents import CauseKind, Hitch, HitchCause, HitchSide
from pyengine.capture.estimate import Estimate, ReplayQuality
from pyengine.capture.loading import LoadLog, PipelineCall
from pyengine.capture.location import CodeLocation
from pyengine.capture.tracks import BrowserTrace, SpanKind, TraceSpan
from pyengine.measurements.why import crowds
from pyengine.measurements.why.gpu_problems import FLOOD_ADVICE
from pyengine.measurements.why.problems import problems
from pyengine.measurements.why.saved import Evidence, Finding, Kind, WhyResult
from pyengine.present.problems import hitches, readback, script
from pyengine.present.problems.observed import observed
from pyengine.present.problems.problem import Area, Problem
from pyengine.present.units import duration
from tests.unit.lanes.simulated import ORIGIN_MS, page

FOREST = CodeLocation("src/forest.js", 50)
ENGINE = {"tick render@lib walk@lib": 40, "tick render@lib drawIndexed@": 5}


def of_pines(area, kind, ms, source=FOREST, advice=""):
    return Problem(area=area, kind=kind, text="Pine.", source=source, saving_ms=ms, advice=advice)


def listed(recorder):
    return [(each.kind, each.object) for each in script.problems(recorder)]


def test_all_that_a_crowd_costs_is_one_problem_in_the_place_of_the_first():
    recorder = page(ENGINE | {"tick flock": 20})
    engine, flock = script.problems(recorder)
    elsewhere = of_pines(Area.BROWSER, "writes", 2, CodeLocation("src/sparks.js", 3))
    ranked = [
        engine,
        flock,
        of_pines(Area.BROWSER, "draw-calls", 9),
        of_pines(Area.GPU, "vertex", 3, advice=FLOOD_ADVICE),
        elsewhere,
    ]
    crowd, *rest = crowds.merged(ranked, script.drawers(recorder))
    assert (crowd.kind, crowd.source, crowd.saving_ms) == ("draw-calls", FOREST, 9)
    assert "3.00 ms on the GPU and " in crowd.text and "in the engine's JavaScript" in crowd.text
    assert rest == [flock, elsewhere]


def test_a_library_that_does_not_draw_is_no_part_of_a_crowd():
    recorder = page({"tick physics step@lib": 40, "tick render@lib drawIndexed@": 2})
    ranked = [*script.problems(recorder), of_pines(Area.BROWSER, "draw-calls", 9)]
    assert [each.kind for each in crowds.merged(ranked, script.drawers(recorder))] == [
        "function",
        "draw-calls",
    ]


def test_a_function_that_takes_a_third_of_a_refresh_is_named_in_a_frame_of_100_ms():
    assert listed(page({"tick flock": 80, "tick sort": 6, "tick tidy": 2})) == [
        ("function", "flock"),
        ("function", "sort"),
    ]


def test_a_function_whose_time_goes_into_allocating_is_listed_as_garbage_alone():
    work = {"tick wander clone@lib": 12, "(garbage_collector)@": 6}
    (found,) = script.problems(page(work, garbage={"tick wander clone@lib": 4e6}))
    assert (found.kind, found.object, found.cost_ms) == ("garbage", "wander", approx(18, abs=1))


def test_an_engines_garbage_is_not_laid_on_the_function_that_calls_render_but_its_own_is():
    work, garbage = ENGINE | {"(garbage_collector)@": 6}, {"tick render@lib walk@lib": 5e6}
    assert listed(page(work, garbage=garbage | {"tick hud": 1e3})) == [("function", "tick")]
    own = listed(page(work, garbage=garbage | {"tick clone@lib": 2e6}))
    assert own == [("function", "tick"), ("garbage", "tick")]


def test_a_readback_that_makes_script_and_gpu_take_turns_is_named_though_nothing_idles():
    recorder = page({"tick": 30}, gpu_ms=65, cpu_wait_ms=65)
    (found,) = readback.waiting(recorder, {"mapAsync": 1})
    assert f"take turns where {duration(found.cost_ms)} of" in found.text
    assert found.cost_ms == approx(30, abs=1)
    assert not list(readback.waiting(recorder, {"onSubmittedWorkDone": 1}))


def test_a_compile_in_play_is_named_though_its_frame_is_no_hitch_and_one_at_the_start_is_not():
    recorder, moments = page({"tick": 80}), {"Ground": 50, "Dragon": 2510}
    calls = [PipelineCall("createRenderPipeline", label, ms) for label, ms in moments.items()]
    spans = [
        TraceSpan("compile", ms, 40, 40, "CreateRenderPipeline", n) for n, ms in moments.items()
    ]
    log = LoadLog(ORIGIN_MS, True, False, [], calls, [], {})
    trace = BrowserTrace(ORIGIN_MS, ORIGIN_MS + 1e4, tuple(SpanKind), spans)
    recorder.add_tracks([log.as_track(), trace.as_track()])
    assert recorder.main.hitches == []
    (found,) = hitches.problems(recorder)
    assert found.text == "Stutter: 1 pipeline compiled in play. Dragon took 40.0 ms."
    assert (found.area, found.kind, found.object, found.cost_ms) == (
        "hitch",
        "compile",
        "Dragon",
        40,
    )


def test_at_the_displays_rate_a_cheap_shader_is_no_problem_but_a_dear_one_and_waste_are():
    savings = [("Sea", Kind.FRAGMENT, 3), ("Sky", Kind.FRAGMENT, 0.4), ("Glow", Kind.UNUSED, 0.4)]
    findings = tuple(
        Finding("main", draw, kind, Estimate(ms, (ms, ms), 9), Evidence())
        for draw, kind, ms in savings
    )
    result = WhyResult(59, 5.0, 0, findings, (), (), ReplayQuality(), "page-1")
    assert [each.object for each in problems(result, Bound.DISPLAY)] == ["Sea", "Glow"]
    assert len(problems(result, Bound.GPU)) == 3


def test_a_nameless_callbacks_time_and_garbage_are_those_of_the_function_around_it():
    inner = "collide forEach@ @main.js"
    found = list(script.problems(page({"collide": 3, inner: 30}, garbage={inner: 2e6})))
    assert [(each.kind, each.object, str(each.source)) for each in found] == [
        ("function", "collide", "main.js:10"),
        ("garbage", "collide", "main.js:10"),
    ]
    assert found[0].cost_ms == approx(33, abs=1)
    (alone,) = script.problems(page({"loop@lib @main.js": 30}))
    assert alone.text.startswith("The function at main.js:12 takes")


@pytest.mark.parametrize(("frozen_ms", "areas"), [(200, ["hitch"]), (40, ["hitch", "script"])])
def test_a_function_whose_time_is_all_in_freezes_is_listed_as_stutter_alone(frozen_ms, areas):
    recorder = page({"save": 6})
    (costly,) = script.problems(recorder)
    cause = HitchCause(CauseKind.FUNCTION, "save", frozen_ms, None, costly.source)
    recorder.main.hitches.append(Hitch(20, HitchSide.CPU, frozen_ms, 1, causes=(cause,)))
    assert [each.area for each in observed(recorder)] == areas
