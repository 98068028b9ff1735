"""Hitches of a simulated page, whose frames are 100 ms apart and whose frame 20 is the late one."""

from dataclasses import replace

import numpy as np
import pytest

from gpulens._sources.page.collectors.v8 import samples_of
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.summary import summarize
from pyengine.analysis.usage.counts import Count
from pyengine.capture.file import from_bytes, to_bytes
from pyengine.capture.model import AdapterInfo, CpuEvent, CpuEventKind, StreamInfo
from pyengine.capture.tracks import BrowserTrace, SpanKind, TraceSpan
from pyengine.compare.budgets import Subject, check_budgets
from pyengine.compare.figures import FigureChange
from pyengine.present.problems.hitches import problems
from tests.unit.analysis.synthetic import MS, frame, record
from tests.unit.lanes import simulated
from tests.unit.lanes.simulated import ORIGIN_MS, THREAD, locate

STREAM = StreamInfo("s", AdapterInfo(), "page", "page", cpu_origin_ms=ORIGIN_MS)
IDLE, USUAL = "(idle)@", "tick update"


def delayed(ms, at=(20,), *, page_too=True):
    """Frames after each of `at` come later. Without `page_too`, only the GPU's work does."""
    frames = [frame([(0, 1)], number, cpu_encode_ms=10) for number in range(60)]
    for late in at:
        for raw in frames[late + page_too :]:
            raw.stamps = [stamp + ms * MS for stamp in raw.stamps]
            raw.cpu_start_ms += ms * page_too
    return frames


def watched(frames, work=None, spans=(), *, every_ms=1):
    """Each frame runs `USUAL` for 10 ms. Frame 20 then has the stacks of `work`, by their times."""
    work, ticks = work or {}, []
    for raw in frames:
        ticks += [(raw.cpu_start_ms, IDLE)]
        ticks += [(raw.cpu_start_ms + ms, USUAL) for ms in range(1, 11)]
        for stack, ms in work.items() if raw.number == 20 else ():
            ticks += [(ticks[-1][0] + at, stack) for at in range(every_ms, ms + 1, every_ms)]
        ticks += [(ticks[-1][0] + at, IDLE) for at in range(1, 20)]
    nodes = simulated._nodes([IDLE, USUAL, *work])
    profile = {
        "nodes": list(nodes.values()),
        "samples": [nodes[tuple(stack.split())]["id"] for _, stack in ticks],
        "timeDeltas": np.diff([0, *(round(1000 * ms) for ms, _ in ticks)]).tolist(),
        "startTime": 0,
    }
    trace = BrowserTrace(ORIGIN_MS, ORIGIN_MS + 1e4, tuple(SpanKind), list(spans))
    recorder = record(frames, stream=STREAM)
    samples = samples_of([profile], THREAD, ORIGIN_MS, locate)
    recorder.add_tracks([samples.as_track(), trace.as_track()])
    return Recorder.from_capture(from_bytes(to_bytes(recorder.capture())))


def compiling(label, start_ms, ms, name="CreateRenderPipeline"):
    return TraceSpan("compile", start_ms, ms, ms, name, label)


def causes(recorder):
    (hitch,) = recorder.main.hitches
    return [(each.kind, each.name, round(each.ms)) for each in hitch.causes]


def subject(recorder):
    return Subject.of(recorder, recorder.main, summarize(recorder.main.frames, 1), None)


def gate(recorder, budget=0):
    return check_budgets(subject(recorder), [("hitches", budget)])[0].gate


def test_compile_that_the_page_runs_ahead_of_is_a_hitch_with_its_real_time():
    spans = [compiling("lake", 2001, 12, "CreateShaderModule"), compiling("lake", 2013, 200)]
    recorder = watched(delayed(212, page_too=False), spans=spans)
    assert causes(recorder) == [("compile", "lake", 212)]
    assert (recorder.main.hitches[0].quantity, gate(recorder)) == ("gpu_gap", "fail")
    assert subject(recorder).smoothness == (2, 312, 100)


def test_compiles_are_one_problem_that_names_each():
    spans = [compiling("lake", 2001, 300), compiling("dragon", 4001, 290)]
    recorder = watched(delayed(300, (20, 40), page_too=False), spans=spans)
    (problem,) = problems(recorder)
    assert (problem.area, problem.kind, problem.cost_ms) == ("hitch", "compile", 590)
    assert problem.text == "Stutter: 2 freezes of up to 400 ms: compiling lake, dragon."
    assert (gate(recorder, 1), gate(recorder, 2)) == ("fail", "pass")


@pytest.mark.parametrize(("first_ms", "second_ms", "frame"), [(400, 150, 20), (150, 400, 23)])
def test_two_late_frames_after_one_compile_are_one_hitch(first_ms, second_ms, frame):
    frames = delayed(first_ms, page_too=False)
    for raw in frames[23:]:
        raw.stamps = [stamp + second_ms * MS for stamp in raw.stamps]
    assert [hitch.frame for hitch in record(frames).main.hitches] == [20, 23]
    frames[20].cpu_events = (CpuEvent(CpuEventKind.PIPELINE, "createRenderPipeline a", 2000, 0.1),)
    recorder = watched(frames, spans=[compiling("lake", 2001, 550)])
    assert (recorder.main.hitches[0].frame, causes(recorder)) == (frame, [("compile", "lake", 550)])


def test_functions_and_garbage_have_their_times_and_the_usual_work_has_none():
    frames = delayed(300)
    frames[20].cpu_encode_ms = 310
    work = {"tick plan search@lib": 200, "(garbage_collector)@": 100}
    recorder = watched(frames, work)
    assert causes(recorder) == [("function", "plan", 200), ("garbage", "garbage collection", 100)]
    cause = recorder.main.hitches[0].causes[0]
    assert (str(cause.source), cause.detail) == ("main.js:10", "in a library's search")


def test_compile_in_the_background_and_a_call_that_coincides_are_no_cause():
    frames = delayed(300)
    frames[20].cpu_events = (CpuEvent(CpuEventKind.PIPELINE, "createRenderPipeline a", 2000, 0.1),)
    background = compiling("a", 2001, 300, "CreatePipelineAsyncEvent::InitializeImpl")
    assert causes(watched(frames, spans=[background])) == []


def test_thread_that_the_system_set_aside_is_not_blamed_and_passes_the_budget():
    frames = delayed(300)
    frames[20].cpu_encode_ms = 310
    recorder = watched(frames, {"tick plan": 300}, every_ms=300)
    assert causes(recorder) == [] and recorder.main.hitches[0].unexplained_ms == 300
    assert (gate(recorder), list(problems(recorder))) == ("pass", [])


@pytest.mark.parametrize(("ran_ms", "expected"), [(1.3, "pass"), (200, "fail")])
def test_collection_that_only_waited_for_a_busy_machine_is_no_cause(ran_ms, expected):
    frames = delayed(300)
    frames[20].cpu_encode_ms = 310
    span = TraceSpan("gc", 2010, 300, ran_ms, "MinorGC")
    assert gate(watched(frames, {"(garbage_collector)@": 300}, [span])) == expected


def test_late_frame_that_nothing_watched_leaves_the_budget_undecided():
    assert gate(record(delayed(300, page_too=False))) == "undecided"
    assert gate(record(delayed(0))) == "pass"
    assert gate(record(delayed(0)[:5])) == "undecided"


def test_pause_and_a_frame_held_for_a_replay_drop_no_frame():
    held = delayed(300, page_too=False)
    held[20] = replace(held[20], recorded_for_replay=True)
    for frames in (delayed(5000), held):
        recorder = record(frames)
        assert (recorder.main.hitches, subject(recorder).smoothness.dropped) == ([], 0)


@pytest.mark.parametrize(
    ("a", "b", "expected"), [(0, 1, "fail"), (4, 0, "pass"), (4, 5, "pass"), (4, 6, "fail")]
)
def test_gate_fails_on_a_first_hitch_and_allows_one_more_of_a_kind_that_recurs(a, b, expected):
    assert FigureChange("hitches", Count(a), Count(b)).judged(0) == expected
