"""A fault is listed once, under its own name, and a larger fault beside it does not hide it."""

from pytest import approx

from pyengine.capture.location import CodeLocation
from pyengine.measurements.why import crowds
from pyengine.measurements.why.gpu_problems import FLOOD_ADVICE
from pyengine.present.problems import readback, script
from pyengine.present.problems.problem import Area, Problem
from tests.unit.lanes.simulated import page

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
    assert "take turns" in found.text and found.cost_ms == approx(30, abs=1)
    assert not list(readback.waiting(recorder, {"onSubmittedWorkDone": 1}))
