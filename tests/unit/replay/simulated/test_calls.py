"""`why` prices the fix that a frame's calls need, ranks it, and spares a healthy frame the time."""

import asyncio
from dataclasses import replace
from types import SimpleNamespace

import pytest
from pytest import approx

from pyengine.analysis.bottleneck import Bound
from pyengine.capture import codec
from pyengine.measurements.why import plan, unused
from pyengine.measurements.why.options import WhyOptions
from pyengine.measurements.why.problems import problems
from pyengine.measurements.why.saved import WhyResult
from pyengine.measurements.why.waste import unchanged
from pyengine.replay import timer
from pyengine.replay.call_log import LoggedCall
from pyengine.replay.frame import Ref
from tests.unit.replay.simulated.calls import BYTE_NS, CALL_NS, CallCostExecutor, with_calls
from tests.unit.replay.simulated.frames import Draw, Frame

MB = 2**20


@pytest.fixture
def why(monkeypatch):
    """Gives the function that returns the problems of a frame's calls. It keeps the `executor`."""

    def run(frame, bound=Bound.CPU):
        run.executor = executor = CallCostExecutor(frame, 1, 0)
        clock = SimpleNamespace(perf_counter=lambda: executor.now_ns / 1e9)
        monkeypatch.setattr(timer, "time", clock)
        monkeypatch.setattr(unused, "_POLL_S", 0)
        monkeypatch.setattr(unchanged, "_PAUSES_S", (0,) * 5)
        result = asyncio.run(plan.run(executor, WhyOptions(0.05), lambda *progress: None))
        run.all = problems(codec.decode(WhyResult, codec.encode(result), "why"), bound)
        return [each for each in run.all if each.area != "gpu"]

    return run


def scene(fragment=2):
    frame = Frame()
    frame.render("main", [Draw(frame.painter("sky", fragment))])
    return frame


def crowd(draws, *, alike):
    """Each draw sets the same pipeline again, and a bind group of its own."""
    frame = Frame()
    pipeline = frame.painter("pine")
    frame.render("main", [Draw(pipeline, (0, 0, 1, 1))])
    for at in range(draws):
        frame.recorded.steps[0].calls.extend(
            [
                ("setPipeline", (pipeline,)),
                ("setBindGroup", (0, Ref(10**6 + at))),
                ("draw", (6, 1, 0 if alike else 6 * at)),
            ]
        )
    return frame


def writes(count, digest, size=16):
    return [LoggedCall("writeBuffer", 1, at * size, size, digest) for at in range(count)]


def image(digest=7, target=2):
    return LoggedCall("writeTexture", target, 0, 64 * MB, digest)


def test_small_writes_are_priced_at_what_the_browser_pays_for_them(why):
    (found,) = why(with_calls(scene(), writes(20_000, 1), writes(20_000, 2), labels=[(1, "boids")]))
    assert (found.area, found.kind, found.object) == ("browser", "writes", "boids")
    assert found.saving_ms == approx(20_000 * CALL_NS["writeBuffer"][1] / 1e6, rel=0.1)
    assert found.ci95_ms[0] < found.saving_ms < found.ci95_ms[1]


def test_several_faults_come_largest_first_and_each_in_the_lane_that_pays(why):
    groups = [LoggedCall("createBindGroup", 10 + at) for at in range(9000)]
    found = why(with_calls(scene(), [image(), *groups]))
    assert [(each.area, each.kind) for each in found] == [
        ("script", "objects"),
        ("script", "uploads"),
    ]
    assert found[1].saving_ms == approx(64 * MB * BYTE_NS[0] / 1e6, rel=0.2)


@pytest.mark.parametrize(
    ("calls", "earlier", "more"),
    [
        ([image(7)], [image(8)], {}),
        ([image(7)], [image(7, target=3)], {}),
        ([image(7)], None, {"overwritten": frozenset({2})}),
        ([image(7), image(8)], None, {}),
        ([*writes(1, 1, 64 * MB), LoggedCall("writeBuffer", 1, 64, 4, 2)], None, {}),
        ([LoggedCall("createBuffer", 10 + at) for at in range(5000)], [], {}),
    ],
    ids=["new bytes", "new texture", "a reset", "two in turn", "patched", "a level is loading"],
)
def test_calls_that_the_page_needs_are_no_problem(why, calls, earlier, more):
    assert why(with_calls(scene(), calls, earlier, **more)) == []


def test_a_kept_buffer_still_pays_for_writing_its_new_data(why):
    def saving_ms(digest_before):
        made = [LoggedCall("createBuffer", 10 + at, 0, 16, 1) for at in range(3000)]
        earlier = [call._replace(digest=digest_before) for call in made]
        return why(with_calls(scene(), made, earlier))[0].saving_ms

    assert saving_ms(2) < 0.95 * saving_ms(1)


@pytest.mark.parametrize(("alike", "fix"), [(True, "Instancing"), (False, "A render bundle")])
def test_many_draws_get_the_best_fix_that_applies(why, alike, fix):
    (found,) = why(with_calls(crowd(5000, alike=alike), []))
    assert (found.kind, found.object) == ("draw-calls", "pine")
    assert found.text.split(". ")[1].startswith(fix)
    assert "Leaving out repeated state saves" in found.text


def test_draws_that_the_page_has_bundled_are_no_problem(why):
    assert why(with_calls(crowd(5000, alike=True), [], bundled=[[(3, 15_003)]])) == []


def test_calls_that_the_gpu_hides_have_a_cost_and_no_saving_and_come_after_it(why):
    (found,) = why(with_calls(scene(400), writes(8000, 1), writes(8000, 2)), Bound.GPU)
    assert found.saving_ms is None and found.cost_ms == approx(16, rel=0.1)
    assert [each.area for each in why.all] == ["gpu", "browser"]


def test_a_saving_ends_where_the_gpu_becomes_the_limit(why):
    (found,) = why(with_calls(scene(100), writes(20_000, 1), writes(20_000, 2)))
    assert found.cost_ms == approx(40, rel=0.1) and found.saving_ms == approx(15, rel=0.2)


@pytest.mark.parametrize(("draws", "most_ms"), [(20, 0), (400, 1)])
def test_a_healthy_frame_is_made_again_once_at_most(why, draws, most_ms):
    assert why(with_calls(crowd(draws, alike=True), writes(10, 1))) == []
    assert why.executor.timing_ns <= most_ms * 1e6


def test_a_frame_too_large_to_log_is_left_alone(why):
    frame = with_calls(scene(), writes(20_000, 1))
    frame.recorded = replace(frame.recorded, calls=replace(frame.recorded.calls, complete=False))
    assert why(frame) == []
