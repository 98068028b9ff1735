"""When an attached page's host takes each track, against collectors that only keep a list."""

from types import SimpleNamespace

from gpulens._tasks.watching import live_tracks
from pyengine.capture.tracks import Collector
from pyengine.protocol import Frames, Tracks
from tests.unit.analysis.synthetic import frame, record

SAMPLERS = {Collector.SAMPLES, Collector.SPARSE_SAMPLES}


class Listed:
    idle = True

    def __init__(self):
        self.running, self.taken = {Collector.TRACE, *SAMPLERS}, []

    def start(self, collectors):
        self.running |= {*collectors, *(SAMPLERS if SAMPLERS & {*collectors} else ())}

    def drop(self, collectors):
        self.running -= {*collectors, *(SAMPLERS if SAMPLERS & {*collectors} else ())}

    def take_so_far(self, collectors):
        self.taken += self.running & collectors

    def tracks(self, _code):
        return []


class Watched:
    def __init__(self):
        self.collectors, self.recorder, self.number = Listed(), record([]), 0
        page = SimpleNamespace(collectors=self.collectors, code=None, send=lambda _: None)
        self.live = live_tracks.LiveTracks(page, self.recorder, clock=lambda: self.number / 10)

    def run(self, seconds, *, freezes=False, timed=True, replaying=False):
        reports = []
        for at in range(round(10 * seconds)):
            raw = frame([(0, 1)], self.number, cpu_encode_ms=300 if freezes and not at else 1)
            self.recorder.feed(Frames("s", [raw]))
            self.number += 1
            reports += self.live.step(timed=timed, replaying=replaying)
        return reports


def test_a_smooth_page_is_never_held_up_and_its_sampler_stops():
    page = Watched()
    reports = page.run(live_tracks.SAMPLING_S + 10)
    assert len(reports) >= 15 and not any(each.interrupting for each in reports)
    assert set(page.collectors.taken) == page.collectors.running == {Collector.TRACE}


def test_a_freeze_has_its_samples_taken_once_and_a_late_one_starts_the_sampler_again():
    page = Watched()
    page.run(5)
    assert page.run(4, freezes=True) == [Tracks([], interrupting=True), Tracks([])]
    page.run(live_tracks.SAMPLING_S + 10)
    assert page.collectors.taken.count(Collector.SPARSE_SAMPLES) == 1
    assert not page.collectors.running & SAMPLERS
    page.run(5, freezes=True)
    assert page.collectors.running >= SAMPLERS


def test_nothing_is_collected_during_a_replay_and_the_trace_begins_again_after_it():
    page = Watched()
    assert page.run(10, replaying=True) == [] and page.collectors.running == set()
    page.run(1)
    assert Collector.TRACE in page.collectors.running
