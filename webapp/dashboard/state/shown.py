"""What is in view: the live history or an opened capture, and a stream, frame and tab of it."""

import time
from collections.abc import Callable, Iterable

from pyengine.analysis.own_streams import source_id
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import RunSummary, summarize_runs
from pyengine.analysis.stats import Stats
from pyengine.analysis.stream_history import StreamHistory
from pyengine.analysis.summary import Level, Summary, summarize
from pyengine.capture.model import StreamCause, WorkKind
from pyengine.frames.validity import CheckedFrame
from pyengine.present.colors import new_colors
from pyengine.protocol import Capability, Report, SetPaused
from webapp.dashboard.state.cpu import CpuMeter
from webapp.dashboard.state.destination import Destination
from webapp.dashboard.state.source import LiveSource
from webapp.dashboard.state.streams import after, lineage_of, newest_active

LIVE_FRAMES = 240
#: The browser's lane stands for this long after its last trace, which comes every few seconds.
_BROWSER_LASTS_S = 20


class Shown:
    """The live history, any opened capture, and the user's choice of stream, frame and tab."""

    def __init__(self, source: LiveSource, changed: Callable[[], None]) -> None:
        self.live = Recorder(max_frames=LIVE_FRAMES)
        #: A finished recording or an opened file, shown instead of the live history.
        self.opened: Recorder | None = None
        self.opened_name = ""
        self.chosen_stream: str | None = None
        self.selected_frame: int | None = None
        self.tab = "Live"
        #: Where `go_to` has led, until the shell hands it to that tab.
        self.destination: Destination | None = None
        self.colors = new_colors()
        #: Of all passes that the live source, or the opened capture, has had.
        self._live_kinds: set[WorkKind] = set()
        self._opened_kinds: set[WorkKind] = set()
        #: The last frame that each live stream had when timing was last switched on.
        self._before_restart: dict[StreamHistory, int] = {}
        self._source, self._changed = source, changed
        self._main: StreamHistory | None = None
        self._summary: tuple[object, Summary, Summary] | None = None
        self._runs: tuple[object, RunSummary | None] | None = None
        #: The tracks that it came from, the work that it is of, and when it came.
        self._browser: tuple[object, object, float, Stats] | None = None

    @property
    def recorder(self) -> Recorder:
        """The opened capture, or else the live history."""
        return self.opened or self.live

    @property
    def lineage(self) -> list[StreamHistory]:
        """The stream in view, with those that it continues or that continue it, oldest first.

        That is the chosen stream, else a capture's main one, else the newest.
        """
        recorder = self.recorder
        chosen = (stream for stream in recorder.streams if stream.info.id == self.chosen_stream)
        default = self._main if self.opened else newest_active(recorder)
        return lineage_of(next(chosen, default), recorder)

    @property
    def history(self) -> StreamHistory | None:
        """The last stream of the `lineage`, or None if there is no stream."""
        return next(reversed(self.lineage), None)

    @property
    def stream_id(self) -> str | None:
        """The source's own id for the stream in view."""
        return source_id(history) if (history := self.history) else None

    def shows(self, stream_id: str) -> bool:
        """Returns whether the stream with this id from the source is in view."""
        return stream_id in map(source_id, self.lineage)

    @property
    def frames(self) -> list[CheckedFrame]:
        """The frames in view: all of a capture's lineage, or the latest live ones."""
        frames = [frame for stream in self.lineage for frame in stream.frames]
        return frames if self.opened else frames[-LIVE_FRAMES:]

    @property
    def clock_step_ns(self) -> int | None:
        """The step of the GPU's clock, from the latest stream in view that knows it."""
        steps = (stream.clock_step_ns for stream in reversed(self.lineage))
        return next(filter(None, steps), None)

    @property
    def summary(self) -> Summary:
        """The statistics since timing was last switched on, cached until the frames change."""
        return self._summaries()[0]

    @property
    def whole_summary(self) -> Summary:
        """The statistics of every frame in view, for the chart."""
        return self._summaries()[1]

    def _summaries(self) -> tuple[Summary, Summary]:
        key = (self.recorder.lanes.key, self.recorder.frame_count, self.history)
        if self._summary is None or self._summary[0] != key:
            frames, step_ns, restart = self.frames, self.clock_step_ns, self.restart
            recent = whole = summarize(frames, step_ns, longest=self.opened is not None)
            if restart is not None and frames[0].raw.number <= restart < frames[-1].raw.number:
                recent = summarize([f for f in frames if f.raw.number > restart], step_ns)
            self._summary = (key, recent, whole)
        return self._summary[1:]

    @property
    def restart(self) -> int | None:
        """The number of the last frame in view from before timing was last switched on, if any."""
        lasts = (self._before_restart.get(stream) for stream in self.lineage if stream.frames)
        return None if self.opened else max((n for n in lasts if n is not None), default=None)

    @property
    def kinds(self) -> set[WorkKind]:
        """The kinds of pass that the opened capture or the live source has had."""
        return self._opened_kinds if self.opened else self._live_kinds

    def feed(self, report: Report) -> None:
        """Adds a report to the live history."""
        selected_in = None if self.selected_frame is None else self.history
        self._live_kinds |= _kinds_in(self.live.feed(report))
        if selected_in and selected_in not in self.lineage:
            # In another stream, as after a reload, the number is of another frame or of none.
            self.selected_frame = None

    def restart_statistics(self) -> None:
        """Makes `summary` start again from the next frame."""
        streams = (stream for stream in self.live.streams if stream.frames)
        self._before_restart = {stream: stream.frames[-1].raw.number for stream in streams}

    @property
    def runs(self) -> RunSummary | None:
        """The statistics of the runs in view, or None if the work does not come in runs.

        They span all devices in a capture, or where each device has one job.
        """
        history, opened = self.history, self.opened is not None
        if history is None:
            return None
        in_turn = history.info.cause is StreamCause.DEVICE_LOSS
        stream = None if (opened or in_turn) and self.chosen_stream is None else history
        recorder = self.recorder
        key = (recorder.lanes.key, recorder.frame_count, history, stream, len(history.marks))
        if self._runs is None or self._runs[0] != key:
            found, restart = None, self.restart
            if stream and restart is not None:
                found = summarize_runs(recorder, stream=after(stream, restart), longest=False)
            found = found or summarize_runs(recorder, stream=stream, longest=opened)
            self._runs = (key, found)
        return self._runs[1]

    @property
    def level(self) -> Level:
        """The frames, or the runs, that the statistics cover."""
        return (runs.main.summary if (runs := self.runs) else self.summary).headline

    @property
    def browser(self) -> Stats | None:
        """The browser's lane. It is kept, since frames may roll off before the next trace."""
        level, tracks, frames = self.level, self.recorder.lanes.key, self.summary.table.frames
        if self.opened or not frames:
            return level.browser
        work, now_s = (self.history, frames[-1].raw.work_revision, self.restart), time.monotonic()
        if level.browser and (self._browser is None or self._browser[0] is not tracks):
            self._browser = tracks, work, now_s, level.browser
        if self._browser and self._browser[1] == work:
            _, _, came_s, stats = self._browser
            return stats if now_s - came_s < _BROWSER_LASTS_S else level.browser
        return level.browser

    @property
    def meter(self) -> CpuMeter | None:
        """The CPU meter to show: that of the GPU times' own stream, or else of the latest."""
        source = self._source
        if self.opened or source.paused:
            return None
        if source.timing_on and self.summary.frames:
            # After a clock reset the source still goes by the id of the stream before it.
            meters = (source.meters.get(stream.info.id) for stream in reversed(self.lineage))
            return next(filter(None, meters), None)
        return next(reversed(source.meters.values()), None)

    def frame(self, number: int | None) -> CheckedFrame | None:
        """Returns the frame with this number, or for None the latest that was not lost."""
        if number is None:
            return next((f for f in reversed(self.frames) if not f.raw.lost), None)
        found = (stream.frame(number) for stream in reversed(self.lineage))
        return next(filter(None, found), None)

    def inspect(self, number: int) -> None:
        """Opens a frame in the Frame tab, pausing a source that steps so that the frame is kept."""
        if not self.opened and not self._source.paused and self._source.can(Capability.STEP):
            self._source.send(SetPaused(True))
        self.selected_frame, self.tab = number, "Frame"
        self._changed()

    def go_to(self, destination: Destination) -> None:
        """Opens a tab at a subject, which that tab's `open_at` gets at the next redraw."""
        if destination.frame is not None:
            self.inspect(destination.frame)
        self.tab, self.destination = destination.tab, destination
        self._changed()

    def open(self, recorder: Recorder, name: str) -> None:
        """Shows a capture in place of the live history."""
        self.opened, self.opened_name, self._main = recorder, name, recorder.main
        self._opened_kinds = _kinds_in(f for stream in recorder.streams for f in stream.frames)
        self._look_afresh()

    def back_to_live(self) -> None:
        """Shows the live history again."""
        if self.opened:
            self.opened = None
            self._look_afresh()

    def forget_live(self) -> None:
        """Empties the live history, as when another scene starts."""
        self.live = Recorder(max_frames=LIVE_FRAMES)
        self._live_kinds, self._before_restart = set(), {}
        if not self.opened:
            self._look_afresh()

    def _look_afresh(self) -> None:
        self.chosen_stream = self.selected_frame = None
        self.colors = new_colors()
        self._changed()


def _kinds_in(frames: Iterable[CheckedFrame]) -> set[WorkKind]:
    layouts = {id(frame.raw.passes): frame.raw.passes for frame in frames}
    return {info.kind for layout in layouts.values() for info in layout}
