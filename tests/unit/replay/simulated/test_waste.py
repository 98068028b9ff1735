"""`why` names work that is repeated, spread over many passes or badly grouped, and its saving."""

import pytest
from pytest import approx

from pyengine.measurements.why.gpu_problems import problems
from pyengine.measurements.why.options import WhyOptions
from pyengine.measurements.why.saved import WHY
from tests.unit.replay.simulated.costs import PASS_NS
from tests.unit.replay.simulated.frames import Draw, Frame
from tests.unit.replay.simulated.test_why import named, quarters, savings


@pytest.fixture
def why(replay):
    return lambda frame: replay(WHY, frame, WhyOptions())


def assert_promise_holds(why, frame, fixed, kind):
    """The one finding is of this kind, and the fixed frame is faster by what it promises."""
    before, after = why(frame), why(fixed)
    assert [each.kind for each in before.findings] == [kind]
    assert before.findings[0].saving_ms == approx(before.gpu_ms - after.gpu_ms, rel=0.06)
    assert before.untold == ()
    (problem,) = problems(before, ())
    return problem.text


def with_shadow(*steady, drawn=True, size=(1024, 1024)):
    frame = Frame()
    if drawn:
        frame.render("map", quarters(frame, 5, size), size=size, canvas=False)
    frame.render("main", quarters(frame))
    frame.keep_steady(*steady)
    return frame


def test_target_that_stays_the_same_could_be_drawn_once(why):
    text = assert_promise_holds(why, with_shadow("map"), with_shadow(drawn=False), "unchanged")
    assert "to write 'map', which stayed the same" in text


def test_target_that_changes_is_not_unchanged(why):
    assert savings(why(with_shadow()), "unchanged") == []


@pytest.mark.parametrize(("size", "found"), [((1024, 1024), 1), ((640, 384), 0)])
def test_in_a_still_picture_only_a_square_target_stands_out(why, size, found):
    result = why(with_shadow("map", "main", size=size))
    assert [each.pass_name for each in savings(result, "unchanged")] == ["map"] * found


def with_filters(count, size):
    frame = Frame()
    blur = frame.painter("blur", 3)
    for _ in range(count):
        frame.render("blur", [Draw(blur, (0, 0, *size))], size=size, canvas=False)
    frame.render("main", quarters(frame))
    return frame


def test_many_alike_passes_are_added_up_and_halved(why):
    fixed = with_filters(40, (320, 192))
    text = assert_promise_holds(why, with_filters(40, (640, 384)), fixed, "passes")
    assert "40 passes at 640x384" in text


def test_a_few_alike_passes_are_no_finding(why):
    assert savings(why(with_filters(4, (640, 384))), "passes") == []


def test_many_tiny_compute_passes_are_merged(why):
    frame = Frame()
    for at in range(100):
        frame.compute("layer", [(frame.kernel(f"op {at}"), 1)])
    (finding,) = why(frame).findings
    assert (finding.kind, finding.evidence.fix) == ("passes", "merged")
    assert finding.saving_ms == approx(99 * PASS_NS / 1e6, rel=0.1)


def test_kernel_in_many_passes_is_added_up(why):
    frame = Frame()
    for _ in range(30):
        frame.compute("layer", [(frame.kernel("MatMul", 50), 100), (frame.kernel("Add", 5), 100)])
    (finding,) = why(frame).findings
    assert (finding.kind, finding.draw, finding.evidence.count) == ("passes", "MatMul", 30)
    assert finding.saving_ms == approx(30 * 100 * 64 * 50 / 1e6, rel=0.05)


def with_kernel(threads, passes, body=16):
    frame = Frame()
    small, full = frame.kernel("quantise", body, threads), frame.kernel("activate", 16)
    for _ in range(passes):
        frame.compute("model", [(small, 6400 // passes // threads), (full, 100 // passes)])
    return frame


@pytest.mark.parametrize("passes", [1, 50])
def test_workgroup_of_one_is_regrouped(why, passes):
    before, after = why(with_kernel(1, passes)), why(with_kernel(64, passes))
    (finding,) = before.findings
    assert (finding.kind, finding.draw) == ("workgroup", "quantise")
    assert finding.evidence.workgroup_sizes == ((1, 1, 1), (64, 1, 1))
    assert finding.saving_ms == approx(before.gpu_ms - after.gpu_ms, rel=0.06)
    assert savings(after, "workgroup") == []


def test_small_workgroup_with_a_barrier_is_left_as_it_is(why):
    result = why(with_kernel(2, 1, "workgroupBarrier(); output[id.x] = costs_16(seed);"))
    assert named(result) == [("kernel", "model", 0)]
