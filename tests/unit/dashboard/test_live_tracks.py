"""What the dashboard makes of the tracks that an attached page's host keeps sending."""

from dataclasses import replace
from math import nan

from pytest import approx

from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.location import CodeLocation
from pyengine.capture.tracks import BrowserTrace, Samples, SpanKind, SparseSamples, TraceSpan, Track
from pyengine.gpu.ledger import MemoryLedger
from pyengine.measurements.cpu.saved import CpuResult
from pyengine.protocol import (
    Capability,
    Frames,
    Hello,
    JobDone,
    StreamOpened,
    Tracks,
    decode_command,
    decode_report,
    encode_message,
)
from tests.unit.analysis.synthetic import frame
from tests.unit.dashboard.scripted import Scripted
from tests.unit.hitches.test_causes import STREAM, causes, delayed, watched
from tests.unit.lanes import simulated
from tests.unit.lanes.simulated import ORIGIN_MS
from webapp.dashboard.tabs.cpu import profile
from webapp.dashboard.tabs.frame.tracks import tracked
from webapp.dashboard.tabs.live.alerts import Alerts
from webapp.dashboard.tabs.live.figures import figures_markup


def attached():
    page = Scripted(Hello((Capability.TRACKS,)), scene=None)
    page.state.past_first_chart = True
    page.state.receive(StreamOpened(STREAM))
    return page


def send(state, tracks, **more):
    state.receive(decode_report(encode_message(Tracks(tracks, **more))))


def draw(state, first, count, late_ms=0, stream="s"):
    """Frames are 100 ms apart, and the browser works for 90 ms in each. Returns their trace."""
    frames = [frame([(0, 1)], n, cpu_encode_ms=10) for n in range(first, first + count)]
    for raw in frames:
        raw.cpu_start_ms += late_ms
        raw.stamps = [stamp + late_ms * 1_000_000 for stamp in raw.stamps]
    state.receive(Frames(stream, frames))
    spans = [TraceSpan("webgpu", 100 * at, 90, 90) for at in range(count)]
    start_ms = ORIGIN_MS + frames[0].cpu_start_ms
    return BrowserTrace(start_ms, start_ms + 100 * count, tuple(SpanKind), spans).as_track()


def frozen():
    """Returns frames of which number 20 runs `plan` for 300 ms, and their tracks."""
    frames = delayed(300)
    frames[20].cpu_encode_ms = 310
    tracks = watched(frames, {"tick plan search@lib deeper@lib": 300}).lanes.tracks
    sparse = {Samples.KIND: SparseSamples.KIND}
    return frames, [Track(sparse.get(each.kind, each.kind), each.data) for each in tracks]


def test_the_browser_is_unknown_until_a_trace_comes_and_stays_when_its_frames_roll_off():
    state = attached().state
    trace = draw(state, 0, 40)
    assert '<div class="unknown"><span>Browser' in figures_markup(state)
    send(state, [trace])
    assert state.shown.browser.mean_ms == approx(90)
    draw(state, 40, 300)
    assert state.shown.level.browser is None and state.shown.browser.mean_ms == approx(90)
    state.receive(StreamOpened(replace(STREAM, id="reloaded")))
    state.receive(Frames("reloaded", [frame([(0, 1)], 999)]))
    assert state.shown.browser is None


def test_a_hitch_keeps_its_cause_and_lanes_while_other_tracks_roll_off():
    state, (frames, tracks) = attached().state, frozen()
    state.receive(Frames("s", frames))
    assert "not sampled" in Alerts().markup(state.shown)
    send(state, tracks)
    sizes = []
    for first in range(60, 1660, 40):
        send(state, [draw(state, first, 40, late_ms=300)])
        sizes.append(len(codec.dump_json([each.data for each in state.shown.live.lanes.tracks])))
    assert sizes[-1] <= 1.01 * sizes[15]
    assert "It was 300 ms late: running plan at main.js:10" in Alerts().markup(state.shown)
    saved = Recorder.from_capture(state.recording.capture())
    assert causes(saved) == [("function", "plan", 300)]
    found = tracked(saved.lanes, saved.main, saved.main.frame(20).raw)
    bars = {bar.name: (bar.lane, bar.right_ms - bar.left_ms) for bar in found.bars["JavaScript"]}
    expected = {"tick": (0, 310), "update": (1, 10), "plan": (1, 300), "search": (2, 300)}
    assert bars == expected


def test_the_traces_of_earlier_loads_roll_off_but_for_that_of_the_longest():
    state, first = attached().state, 0
    for load, count in enumerate([230, *[200] * 8]):
        state.receive(StreamOpened(replace(STREAM, id=f"load {load}")))
        send(state, [draw(state, first, count, stream=f"load {load}")])
        first += count
    starts_ms = [ORIGIN_MS + 1000 * second for second in (10, 50, 110, 130, 170)]
    busy_ms = state.shown.live.lanes.webgpu.wall_ms(starts_ms, [ms + 100 for ms in starts_ms])
    assert busy_ms.tolist() == approx([90, nan, nan, 90, 90], abs=0.01, nan_ok=True)


def test_a_frame_that_the_host_held_up_is_no_hitch():
    state, (frames, _) = attached().state, frozen()
    state.receive(Frames("s", frames[:19]))
    send(state, [], interrupting=True)
    state.receive(Frames("s", frames[19:22]))
    send(state, [])
    state.receive(Frames("s", frames[22:]))
    assert (state.shown.history.hitches, Alerts().markup(state.shown)) == ([], "")


def test_the_live_tab_says_when_memory_grows_in_every_frame():
    state, ledger = attached().state, MemoryLedger()
    for number in range(200):
        ledger.add(number, "buffer", "<trail>", 4096)
        state.receive(Frames("s", [frame([(0, 1)], number, usage=ledger.end_frame())]))
    assert "a frame, in buffers &#x27;&lt;trail&gt;" in Alerts().markup(state.shown)


def test_profile_runs_the_cpu_job_and_keeps_its_result():
    page = attached()
    draw(page.state, 0, 40)
    assert "until you press Profile" in profile.markup(profile.from_frames(page.state), None)
    profile.start(page.state)
    asked = decode_command(page.last("command"))
    assert asked.name == "cpu" and profile.refusal(page.state) == "A measurement is running."
    account = profile.account_of(simulated.page({"tick": 5}))
    page.state.receive(JobDone(asked.job, codec.encode(CpuResult("s", account, []))))
    assert [each.kind for each in page.save().measurements] == ["cpu"]


def test_an_opened_capture_shows_its_samples_and_the_function_that_was_asked_for():
    state = attached().state
    state.shown.open(simulated.page({"tick": 10, "tick flock": 40}), "file")
    markup = profile.markup(profile.from_frames(state), CodeLocation("main.js", 14, "flock"))
    assert not profile.can_profile(state) and 'class="flame"' in markup
    assert "<b>flock</b> at <code>main.js:14</code> takes 40" in markup


def test_on_a_scene_the_cpu_tab_says_what_is_unknown():
    scene = Scripted()
    scene.draw(20)
    markup = profile.markup(profile.from_frames(scene.state), None)
    assert not profile.can_profile(scene.state) and "On a Python scene" in markup
