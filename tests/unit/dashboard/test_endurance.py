"""An attached page that runs for long, and reloads. Work is counted in lines of Python run."""

import gc
import sys
import weakref
from dataclasses import replace

from pyengine.analysis.lanes.pieces import Piece
from pyengine.analysis.lanes.trimming import trimmed
from pyengine.analysis.recorder import Recorder
from pyengine.capture.loading import LoadLog, PipelineCall
from pyengine.capture.location import CodeLocation
from pyengine.capture.stack import LocatedFrame, Origin
from pyengine.capture.tracks import BrowserTrace, CallTree, SpanKind, SparseSamples, TraceSpan
from pyengine.protocol import Frames, StreamOpened, Tracks
from tests.unit.analysis.synthetic import MS, frame, record
from tests.unit.dashboard.test_live_tracks import attached
from tests.unit.hitches.test_causes import STREAM, compiling
from tests.unit.lanes.simulated import ORIGIN_MS, THREAD
from webapp.dashboard.tabs.cpu import profile
from webapp.dashboard.tabs.frame.tracks import tracked
from webapp.dashboard.tabs.live.alerts import Alerts
from webapp.dashboard.tabs.live.figures import figures_markup

TREE = CallTree([LocatedFrame(CodeLocation("main.js", 1, "tick"), Origin.OWN)], [0], [-1])
PIECE_MS, FRAMES = 10_000, 20
MOST_LOADS = 16


class Page:
    """Draws two frames a second, and sends its trace, its samples and its log every ten."""

    def __init__(self, feed, spans=10):
        self.feed, self.spans, self.loads, self.now_ms = feed, spans, 0, ORIGIN_MS
        self.reload()

    def reload(self):
        self.loads, self.number = self.loads + 1, 0
        self.stream = replace(STREAM, id=f"load {self.loads}", cpu_origin_ms=self.now_ms)
        self.feed(StreamOpened(self.stream))

    def run(self, pieces=1, *, hitch=False):
        for _ in range(pieces):
            self.draw(hitch)
            self.feed(Tracks(self.tracks()))
            self.now_ms += PIECE_MS

    def draw(self, hitch):
        frames = []
        for at, number in enumerate(range(self.number, self.number + FRAMES)):
            raw = frame([(0, 1)], number, cpu_encode_ms=300 if hitch and at == 14 else 10)
            raw.cpu_start_ms = 500.0 * number
            raw.stamps = [stamp + 400 * number * MS for stamp in raw.stamps]
            frames.append(raw)
        self.number += FRAMES
        self.feed(Frames(self.stream.id, frames))

    def tracks(self):
        now_ms, origin_ms = self.now_ms, self.stream.cpu_origin_ms
        spans = [TraceSpan("webgpu", at * PIECE_MS / self.spans, 2, 1) for at in range(self.spans)]
        spans.append(compiling("sky", PIECE_MS - 10, 3))
        thread = replace(THREAD, origins_ms=(origin_ms,))
        calls = [PipelineCall("createRenderPipeline", "sky", 1)]
        return [
            BrowserTrace(now_ms, now_ms + PIECE_MS, tuple(SpanKind), spans).as_track(),
            SparseSamples(thread, TREE, now_ms, [0] * 200, [50_000] * 200).as_track(),
            LoadLog(origin_ms, True, False, [], calls, [], {}).as_track(),
        ]


def lines_run(action):
    count, before = 0, sys.gettrace()

    def counter(_frame, event, _argument):
        nonlocal count
        count += event == "line"
        return counter

    sys.settrace(counter)
    try:
        action()
    finally:
        sys.settrace(before)
    return count


def blocks_held():
    gc.collect()
    return sys.getallocatedblocks()


def look(state):
    shown = state.shown
    figures_markup(state)
    Alerts().markup(shown)
    profile.markup(profile.from_frames(state), None)
    tracked(shown.live.lanes, shown.history, shown.frame(None).raw)


def test_a_recording_that_keeps_every_frame_works_no_more_after_an_hour():
    page = Page(Recorder().feed)
    page.run(3, hitch=True)
    page.reload()
    page.run(12)
    early = lines_run(page.run)
    page.run(360)
    assert lines_run(page.run) <= 1.01 * early


def test_with_hitches_and_reloads_the_dashboard_reaches_a_bound_and_stays_there():
    state = attached().state
    page = Page(state.receive)

    def load():
        page.reload()
        page.run(3, hitch=True)
        look(state)

    def after(loads):
        for _ in range(loads):
            load()
        return lines_run(load), len(state.shown.live.lanes.pieces), blocks_held()

    lines, pieces, blocks = after(MOST_LOADS + 4)
    later_lines, later_pieces, later_blocks = after(2 * MOST_LOADS)
    hitches = [hitch for stream in state.shown.live.streams for hitch in stream.hitches]
    assert len(hitches) == 3 * MOST_LOADS and all(hitch.watched for hitch in hitches)
    assert later_lines <= 1.01 * lines and later_pieces == pieces
    assert later_blocks - blocks < 500


def test_the_spans_that_are_kept_add_no_work_and_no_objects():
    def costs(spans):
        before, page = blocks_held(), Page(Recorder(max_frames=240).feed, spans)
        page.run(10, hitch=True)
        page.spans = 10
        page.run(8)
        return lines_run(lambda: page.run(hitch=True)), blocks_held() - before

    costs(10)  # This fills the caches.
    (lines, blocks), (dense_lines, dense_blocks) = costs(10), costs(500)
    assert dense_lines <= 1.01 * lines and dense_blocks - blocks < 500


def test_what_a_view_remembers_does_not_keep_tracks_that_have_rolled_off():
    state = attached().state
    page = Page(state.receive)
    page.run()
    look(state)
    lanes = weakref.ref(state.shown.live.lanes)
    page.run()
    gc.collect()
    assert lanes() is None


def test_a_sample_that_reaches_into_two_stretches_is_kept_once_however_often_it_is_cut():
    gaps_us = [10_000, 10_000, 100_000, 10_000, 10_000]
    pieces = [Piece(SparseSamples(THREAD, TREE, 0, [0] * 5, gaps_us).as_track())]
    for _ in range(3):
        pieces = trimmed(pieces, [(15, 30), (110, 125)], ())
        assert [(p.samples.start_ms, p.samples.gaps_us) for p in pieces] == [(10, gaps_us[1:4])]


def test_a_trace_that_was_kept_as_a_table_is_saved_as_it_came():
    recorder = Recorder()
    page = Page(recorder.feed)
    spans = [TraceSpan("gc", -1, 2.5, None, "MinorGC", thread="a"), compiling("sky", 7.25, 3)]
    trace = BrowserTrace(ORIGIN_MS, ORIGIN_MS + 900, ("gc", "compile"), spans).as_track()
    page.draw(hitch=False)
    recorder.feed(Tracks([trace]))
    assert recorder.capture().tracks == [trace]


def test_the_count_of_timed_frames_follows_those_that_roll_off_or_are_doubted_later():
    # The second begins while the first still runs, which takes the first's only time away.
    frames = [frame([(0, 150 if n == 5 else 60)], n) for n in range(5, 15)]
    frames[6].stamps = [0, 0]
    counts = [record(frames[:count], max_frames=4).main.timed_count for count in range(1, 11)]
    assert counts == [1, 1, 2, 3, 4, 4, 3, 3, 3, 3]
