"""How long the watch for leaks goes on, what it counts, and what it then finds."""

from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from gpulens._sources.page.leaks import looks
from gpulens._tasks import leaks
from pyengine.analysis.usage.piles import leaks_in
from pyengine.analysis.usage.retention import Retention, Site
from pyengine.capture.tracks import tracks_of
from pyengine.gpu.ledger import TYPES
from tests.unit.analysis.synthetic import frames_costing, record


class SimulatedWatch:
    """Stands in for both the pace and the looks, on a page that draws 10 frames between looks.

    By type, a function gives the objects that one line has made and kept after so many frames.
    The types in `full` let an older object go for each.
    """

    def __init__(self, kept, seconds_a_look, full):
        self._kept, self._seconds_a_look, self._full = kept, seconds_a_look, full
        self.frames = []
        #: The look and the type of each walk through the heap.
        self.counts = []

    @property
    def seconds(self):
        return len(self.frames) * self._seconds_a_look

    def wait(self, *_, **__):
        return True

    def look(self, _):
        self.frames.append(10 * len(self.frames))
        return True

    def count_all(self, types):
        self.counts += [(len(self.frames) - 1, kind) for kind in sorted(types)]

    def retention(self, _code=None):
        sites, totals = [], {}
        for kind, kept_after in self._kept.items():
            kept = [int(kept_after(frames)) for frames in self.frames]
            sites.append(Site(kind, kept, kept, object="Radar"))
            totals[kind] = [
                500 + n * (kind not in self._full)
                if kind in TYPES or (at, kind) in self.counts
                else None
                for at, n in enumerate(kept)
            ]
        return Retention(self.frames[:], [each / 60 for each in self.frames], totals, sites)

    def follow_engines(self):
        pass

    close = follow_engines


@pytest.fixture
def watched(monkeypatch):
    def run(kept, seconds_a_look=0.5, full=()):
        watch, recorder = (
            SimulatedWatch(kept, seconds_a_look, full),
            record(frames_costing([[1]] * 3)),
        )
        monkeypatch.setattr(leaks, "_Pace", lambda *_: watch)
        page = SimpleNamespace(memory=SimpleNamespace(start_looks=lambda: watch), code=None)
        leaks._watch(page, recorder, None)
        (track,) = tracks_of(recorder.lanes.tracks, Retention)
        found = [(each.type, *each.along_with) for each in leaks_in(track)]
        return found, len(watch.frames), watch.counts

    return run


def steadily(frames):
    return frames


def test_a_page_that_keeps_nothing_is_looked_at_twice(watched):
    assert watched({}) == ([], 2, [])


def test_a_leaking_texture_with_its_views_and_one_late_pipeline_needs_no_count(watched):
    kept = {"texture": steadily, "view": steadily, "render pipeline": lambda frames: frames > 70}
    assert watched(kept) == ([("texture", "view")], 12, [])


def test_views_alone_are_counted_twice_which_tells_a_leak_from_a_full_history(watched):
    counts = [(6, "view"), (11, "view")]
    assert watched({"view": steadily}) == ([("view",)], 12, counts)
    assert watched({"view": steadily}, full=["view"]) == ([], 12, counts)


def test_a_slow_page_is_watched_until_its_second_count(watched):
    assert watched({"view": steadily}, 2.5) == ([("view",)], 10, [(6, "view"), (9, "view")])


def test_views_that_go_on_after_their_textures_have_stopped_are_still_found(watched):
    found, _, _ = watched({"texture": lambda frames: min(frames, 90), "view": steadily})
    assert found == [("view",)]


@pytest.mark.parametrize("room", range(10, 100, 10))
@pytest.mark.parametrize("types", [["view"], ["texture"], ["texture", "view"]], ids="+".join)
def test_a_cache_that_fills_during_the_watch_is_no_leak(watched, types, room):
    found, _, _ = watched(dict.fromkeys(types, lambda frames: min(frames, room)))
    assert found == []


def test_a_line_stays_one_site_when_v8_optimises_its_constructor(monkeypatch):
    def made(call, count):
        stack = f"Error\n    at {call} (http://localhost/a.js:1:9)"
        return looks._Survivors("view", stack, "", "", [([], count)])

    monkeypatch.setattr(looks, "call_each", lambda *_: [])
    watch = looks.Looks(MagicMock(threads=list, realms=list), MagicMock())
    for at, found in enumerate([[made("new Map", 4)], [made("new Map", 5), made("Map", 3)]]):
        for each in found:
            watch._take_survivors(at, each)
        watch.end_look(at, at, {})
    assert [site.kept for site in watch.retention().sites] == [[4, 8]]
