"""The probe never breaks the page, and does no GPU work while timing is off."""

import pytest

from pyengine.protocol import CpuFrames, Frames, ProblemCause, SetPaused, SetTiming, TimingState
from tests.browser.probe.driver import PAGES, names, run_scenario
from tests.browser.probe.random_programs.programs import INSIDE_PASSES, TIMESTAMPS


@pytest.fixture(scope="module")
def without_probe(browser, pages_url):
    page = browser.new_page()
    page.goto(pages_url)
    seen = run_scenario(page, "behaviour.observe")
    page.close()
    return seen


@pytest.fixture
def spied(watch):
    """A page with timing off, in which `calls` counts the probe's WebGPU calls too."""
    page = watch(timing=False)
    page.page.add_init_script(path=PAGES / "under-probe.js")
    page.page.reload()
    return page


@pytest.mark.parametrize("timing", [True, False])
def test_results_exceptions_errors_and_pixels_are_as_without_the_probe(
    watch, without_probe, timing
):
    page = watch(timing=timing)
    assert page.run("behaviour.observe") == without_probe
    assert len(set(without_probe["pixels"])) > 20
    assert "Invalid" not in without_probe["bare pass"]
    assert "exceeds" in without_probe["index too high"]
    if timing:
        streams = page.recorder.streams
        page.until(lambda: sum(any(f.complete for f in s.frames) for s in streams) == 2)
        assert names(streams[-1].frames[-1]) == ["second device"]
    assert page.problems == []


def test_while_timing_is_off_every_gpu_call_is_the_pages_own(spied):
    def calls_in_five_frames():
        before = spied.page.evaluate("[drawn, {...calls}]")
        spied.page.wait_for_function(f"drawn > {before[0] + 5}")
        drawn, calls = spied.page.evaluate("[drawn, {...calls}]")
        changes = {name: count - before[1].get(name, 0) for name, count in calls.items()}
        return {name: count / (drawn - before[0]) for name, count in changes.items() if count}

    own = {"createCommandEncoder": 1, "beginComputePass": 1, "submit": 1}
    spied.run("loops.timed")
    spied.until(lambda: spied.all_of(CpuFrames))
    assert calls_in_five_frames() == own
    assert "createQuerySet" not in spied.page.evaluate("calls")
    assert spied.all_of(Frames) == []
    for _ in range(3):
        spied.switch_timing(True)
        assert calls_in_five_frames()["timestampWrites"] == 1
        spied.switch_timing(False)
        count = spied.recorder.frame_count
        assert calls_in_five_frames() == own
        spied.pump(0.25)
        assert spied.recorder.frame_count == count
    assert spied.page.evaluate("calls.createQuerySet") == 1


def test_a_page_that_binds_methods_late_but_before_timing_starts_is_timed(watch):
    page = watch("?loops.animated", timing=False)
    page.until(lambda: len(page.all_of(CpuFrames)) > 3)
    page.page.evaluate("({queue} = kit.device), void (queue.submit = queue.submit.bind(queue))")
    page.switch_timing(True)
    assert names(page.frames(3)[-1]) == ["animated"]


@pytest.mark.parametrize("bound", [False, True])
def test_with_timing_off_an_animation_gets_the_browsers_own_methods_back(watch, bound):
    page = watch()
    page.run("loops.threeSubmits", bound)
    page.frames(1)
    page.switch_timing(False)
    untouched = """() => [
        requestAnimationFrame, GPUQueue.prototype.submit, GPUDevice.prototype.createCommandEncoder
    ].every((method) => String(method).includes("[native code]"))"""
    for _ in range(2):
        page.until(lambda: page.page.evaluate(untouched))
        page.switch_timing(True)
        page.frames(page.recorder.frame_count + 5)
        page.switch_timing(False)
    assert {tuple(names(frame)) for frame in page.frames(0)} == {("first", "second", "third")}

    page.until(lambda: page.page.evaluate(untouched))
    page.source.send(SetPaused(True))
    page.until(lambda: page.status.paused)
    held_at = page.page.evaluate("drawn")
    page.pump(0.3)
    # The one callback that the probe did not see requested may still be to come.
    assert page.page.evaluate("drawn") <= held_at + 1
    assert page.errors == page.problems == []


@pytest.mark.parametrize(
    ("sabotage", "cause"),
    [
        ({"createQuerySet": "invalid"}, "5000"),
        ({"createQuerySet": "throw"}, "createQuerySet is broken"),
        ({"resolveQuerySet": "throw"}, "resolveQuerySet is broken"),
        ({"mapAsync": "throw"}, "mapAsync is broken"),
    ],
)
def test_a_fault_in_the_probe_turns_timing_off_and_the_page_goes_on(spied, sabotage, cause):
    spied.run("loops.animated")
    spied.until(lambda: spied.all_of(CpuFrames))
    spied.page.evaluate("sabotage => { globalThis.sabotage = sabotage }", sabotage)
    spied.source.send(SetTiming(True))
    spied.until(lambda: spied.status.timing is TimingState.FAILED)
    (problem,) = spied.problems
    assert problem.cause is ProblemCause.INTERNAL
    assert cause in problem.message and cause in spied.status.timing_note
    spied.page.wait_for_function(f"drawn > {spied.page.evaluate('drawn')} + 5")
    assert spied.errors == []

    spied.page.evaluate("sabotage = {}")
    spied.switch_timing(True)
    spied.until(lambda: any(frame.complete for frame in spied.frames(0)))


@pytest.mark.parametrize(
    "features", [[], [INSIDE_PASSES], [TIMESTAMPS], [TIMESTAMPS, INSIDE_PASSES]]
)
def test_timestamps_are_allowed_and_refused_by_the_features_that_the_page_asked_for(
    watch, page, pages_url, features
):
    page.goto(pages_url)
    without = run_scenario(page, "behaviour.timestamps", features)
    probed = watch()
    seen = probed.run("behaviour.timestamps", features)
    assert seen == without
    if INSIDE_PASSES in features:
        assert (seen["inside a pass 1"], seen["inside a pass 1: error"]) == ("undefined", "")
        probed.until(lambda: any(f.complete and names(f) == ["inside"] for f in probed.frames(0)))
    assert probed.problems == []
