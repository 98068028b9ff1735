"""Takes an attached page's tracks piece by piece, so that the dashboard has them while it runs.

A trace gives its events only when it ends, so it is ended and begun again every few seconds.
Taking samples holds the page's thread up, so that is done only to explain a hitch.
"""

import math
import time
from collections.abc import Callable

from gpulens._sources.page.source import PageSource
from gpulens._tasks.watching.sampling import keep_tracks
from pyengine.analysis.recorder import Recorder
from pyengine.capture.contents import CauseKind, Hitch, HitchSide
from pyengine.capture.tracks import Collector, Track
from pyengine.protocol import Flush, Report, Tracks

#: Nothing is traced while one trace ends and the next begins. Where that is slow, they last longer.
TRACE_EVERY_S, LONGEST_TRACE_S, _GAP_SHARE = 4.0, 12.0, 0.1
#: The sampler stops after so long with no hitch to explain. The next one starts it again.
SAMPLING_S = 60.0
#: The least time from one taking of samples to the next.
INTERRUPT_EVERY_S = 8.0
_IN_THE_PAGE = {Collector.SPARSE_SAMPLES, Collector.PIPELINES}


class LiveTracks:
    """Decides when to take each collector's track. It waits for nothing in the usual step."""

    def __init__(
        self,
        page: PageSource,
        recorder: Recorder,
        sample: bool | None = None,
        *,
        for_capture: bool = False,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`recorder` is fed by the caller, and says which hitches there have been.

        If `sample` is false nothing is collected. If it is true, the sampler is left alone.
        """
        self._sample = sample
        self._page, self._recorder, self._clock = page, recorder, clock
        self._sampling_s = math.inf if for_capture else SAMPLING_S
        self._sample_until_s = clock() + self._sampling_s
        self._asked_s, self._every_s, self._may_interrupt_s = clock(), TRACE_EVERY_S, 0.0
        self._frames_before = 0
        self._seen: set[tuple[str, int]] = set()
        self._asked = self._interrupting = False
        #: Told only after the next poll, which brings the frames that the taking held up.
        self._held: list[Track] | None = None

    def step(self, *, timed: bool, replaying: bool = False) -> list[Report]:
        """Returns the reports to add after a poll's. Only a page that runs `timed` is watched."""
        collectors = self._page.collectors
        if self._held is not None:
            return self._release()
        if not collectors.idle:
            return []
        if self._asked:
            return self._take()
        tracing = Collector.TRACE in collectors.running
        has_news = tracing and self._recorder.frame_count > self._frames_before
        is_due = self._clock() >= self._asked_s + self._every_s
        if has_news and not replaying and (is_due or not timed):
            return self._ask()
        if replaying or not timed or self._sample is False:
            collectors.drop([Collector.TRACE, Collector.SPARSE_SAMPLES])
        elif not tracing:
            collectors.start([Collector.TRACE, Collector.PIPELINES])
        return []

    def stop(self) -> list[Report]:
        """Stops collecting, so that a measurement has the page to itself. Returns what is left."""
        self._page.start_collecting([])  # This waits for the answers that are owed.
        reports = self._take() if self._asked else []
        self._page.collectors.drop([Collector.TRACE, *_IN_THE_PAGE])
        keep_tracks(self._page, self._recorder)
        return reports + self._release()

    def _ask(self) -> list[Report]:
        collectors, now_s = self._page.collectors, self._clock()
        self._asked_s, self._frames_before = now_s, self._recorder.frame_count
        needed = self._needed() if now_s >= self._may_interrupt_s else set()
        needed -= {Collector.SPARSE_SAMPLES} if self._sample else set()
        if Collector.SPARSE_SAMPLES in needed:
            self._sample_until_s = now_s + self._sampling_s
        collectors.take_so_far({Collector.TRACE, *needed})
        if now_s >= self._sample_until_s:
            collectors.drop([Collector.SPARSE_SAMPLES])
        elif Collector.SAMPLES not in collectors.running:
            collectors.start([Collector.SPARSE_SAMPLES])
            needed.add(Collector.SPARSE_SAMPLES)
        self._asked, self._interrupting = True, bool(needed)
        if not needed:
            return []
        self._may_interrupt_s = now_s + INTERRUPT_EVERY_S
        return [Tracks([], interrupting=True)]

    def _needed(self) -> set[Collector]:
        """Returns the collectors in the page that could explain the hitches since the last call."""
        streams = self._recorder.streams
        hitches = {(each.info.id, h.frame): h for each in streams for h in each.hitches}
        new, self._seen = hitches.keys() - self._seen, set(hitches)
        return {collector for key in new for collector in _explaining(hitches[key])}

    def _take(self) -> list[Report]:
        self._asked, gap_s = False, self._clock() - self._asked_s
        self._every_s = min(max(TRACE_EVERY_S, gap_s / _GAP_SHARE), LONGEST_TRACE_S)
        tracks = self._page.collectors.tracks(self._page.code)
        if not self._interrupting:
            return [Tracks(tracks)]
        self._page.send(Flush())
        self._held = tracks
        return []

    def _release(self) -> list[Report]:
        held, self._held = self._held, None
        return [] if held is None else [Tracks(held)]


def _explaining(hitch: Hitch) -> set[Collector]:
    events = (event for raw in hitch.frames for event in raw.cpu_events)
    if any(event.kind == "pipeline" for event in events):
        return _IN_THE_PAGE
    in_script = hitch.side is HitchSide.CPU or any(
        cause.kind == CauseKind.FUNCTION for cause in hitch.causes
    )
    return {Collector.SPARSE_SAMPLES} if in_script else set()
