"""Finds the lines behind a page's GPU memory, and what piles up, after its measured frames."""

import contextlib
import itertools
import time
from dataclasses import replace

from gpulens._browser.interrupts import Interrupt
from gpulens._errors import Error
from gpulens._listener import progress
from gpulens._sources.page import PageSource
from gpulens._sources.page.leaks.looks import Looks
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.runs import find_runs
from pyengine.analysis.stream_history import StreamHistory
from pyengine.analysis.usage.page_usage import page_memory
from pyengine.analysis.usage.piles import FEWEST_LOOKS, growing_types, types_to_count
from pyengine.analysis.usage.retention import ObjectSources

_ACTIVITY = "Looking for leaks"
#: Between two looks. The first comes sooner, since it only gives the starting point.
_FIRST_WAIT_S, _WAIT_S, _FEWEST_FRAMES = 0.05, 0.4, 2
#: A page whose memory keeps growing is watched for so many looks, if they fit in that time.
_MOST_LOOKS, _LONGEST_S = 12, 12
#: The watch ends once nothing has grown for so many looks: more, if the frames showed growth.
_QUIET_LOOKS, _QUIET_LOOKS_AFTER_GROWTH = 2, 4
#: A type's two counts are at least so many looks apart, even if that lengthens the watch.
_LOOKS_BETWEEN_COUNTS = 3
#: With no frame for this long beyond its usual wait, the page has stopped.
_PATIENCE_S = 0.5
_POLL_S = 0.03


def examine_memory(
    page: PageSource, recorder: Recorder, interrupt: Interrupt, *, watch: bool = True
) -> None:
    """Adds the user's line for each row of the page's memory, and with `watch` what piles up.

    The page's frames from now on are not recorded, since forced collections disturb them.
    """
    if page.failure() or interrupt.requested:
        return
    stacks = page.memory.stacks()
    # What goes wrong after the last frame does not spoil the recording.
    with contextlib.suppress(Error):
        if watch:
            _watch(page, recorder, interrupt)
    found = zip(stacks, page.code.sources_of(stacks.values()), strict=True)
    if rows := [(*row, source) for row, source in found if source]:
        recorder.add_tracks([ObjectSources(rows).as_track()])


def _watch(page: PageSource, recorder: Recorder, interrupt: Interrupt) -> None:
    """Adds the track of what the page keeps, unless it stops meanwhile."""
    main = recorder.main
    if not main or not main.frames[1:]:
        return
    pace = _Pace(page, main, interrupt)
    memory = page_memory(main, recorder.streams, find_runs(recorder.streams))
    has_grown = bool(memory and (memory.leaks or memory.still_growing))
    quiet_looks = _QUIET_LOOKS_AFTER_GROWTH if has_grown else _QUIET_LOOKS
    if not pace.wait(0, frames=1):
        return
    with progress(_ACTIVITY) as advance, contextlib.closing(page.memory.start_looks()) as looks:
        counted: set[str] = set()
        earliest_end = 1
        for number in itertools.count():
            advance(_ACTIVITY, min(1, number / _MOST_LOOKS))
            if not (pace.wait(_WAIT_S if number else _FIRST_WAIT_S) and pace.look(looks)):
                return
            watch = looks.retention()
            if uncounted := types_to_count(watch) - counted:
                looks.count_all(uncounted)
                counted |= uncounted
                earliest_end = number + _LOOKS_BETWEEN_COUNTS
            if number < earliest_end:
                continue
            is_quiet = not growing_types(watch, quiet_looks)
            if number + 1 >= _MOST_LOOKS or (is_quiet and (not has_grown or number >= quiet_looks)):
                break
            if pace.seconds > _LONGEST_S and number + 1 >= FEWEST_LOOKS:
                break
            if pace.seconds > 2 * _LONGEST_S:
                # Too few looks to find a leak, but they give the line of one that frames showed.
                recorder.add_tracks([looks.retention(page.code).as_track()])
                return
            looks.follow_engines()
        if number + 1 < FEWEST_LOOKS:
            watch = replace(watch, sites=[])
        else:
            looks.count_all(types_to_count(watch))
            watch = looks.retention(page.code)
        recorder.add_tracks([watch.as_track()])


class _Pace:
    """Spaces the looks by time, and by the frames of the page's busiest device."""

    def __init__(self, page: PageSource, main: StreamHistory, interrupt: Interrupt) -> None:
        self._page = page
        self._interrupt = interrupt
        self._began_s = time.monotonic()
        self._before = page.memory.frames()
        starts = [frame.raw.cpu_start_ms for frame in main.frames[-20:]]
        self.patience_s = _PATIENCE_S + 10 * (starts[-1] - starts[0]) / len(starts) / 1000

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began_s

    @property
    def _frames(self) -> int:
        return max(self._page.memory.frames(self._before).values(), default=0)

    def wait(self, least_s: float, frames: int = 0) -> bool:
        """Lets the page run. Returns False if it has stopped, or the user asks to."""
        until_s, wanted = self.seconds + least_s, self._frames + frames
        while self.seconds < until_s or self._frames < wanted:
            self._page.poll(_POLL_S)
            if self._interrupt.requested or self.seconds > until_s + 2 * self.patience_s:
                return False
        return True

    def look(self, looks: Looks) -> bool:
        """Takes one look. Returns False if the page does not answer, or has stopped."""
        answered = looks.look()
        frames, seconds = self._frames, self.seconds
        # The ledger hears a moment later of what the collection freed.
        if not (answered and self.wait(0, _FEWEST_FRAMES)):
            return False
        looks.end_look(frames, seconds, self._page.memory.bytes_by_type())
        return True
