"""Finds the runs within one turn of a comparison."""

from collections import deque

from pyengine.analysis.run_summary import by_shape
from pyengine.analysis.runs import Run, find_runs, is_animated
from pyengine.analysis.stream_history import StreamHistory
from pyengine.capture.model import CpuEventKind, MarkKind, StreamInfo
from pyengine.frames.validity import CheckedFrame
from pyengine.protocol import Frames, Marks, Report, StreamOpened

#: By these, a turn knows which shape of run is the usual one.
_REMEMBERED_RUNS = 30
#: A page has no runs if it submits for this long, and compiles nothing, without ending one.
_PATIENCE_MS = 5000
_PATIENCE_WITHOUT_WAITS_MS = 2000


class TurnRuns:
    """Finds the runs in a side's present turn, and knows their usual shape from earlier ones."""

    def __init__(self, name: str) -> None:
        self.name = name
        #: The latest of the usual shape, from earlier turns.
        self.usual: list[Run] = []
        self._infos: dict[str, StreamInfo] = {}
        self._streams: dict[str, StreamHistory] = {}
        self._earlier: deque[Run] = deque(maxlen=_REMEMBERED_RUNS)

    @property
    def streams(self) -> list[StreamHistory]:
        """The streams that have reported in this turn."""
        return list(self._streams.values())

    def begin(self) -> None:
        """Starts a new turn, and remembers the runs of the last."""
        self._earlier.extend(find_runs(self.streams, self.name))
        self.usual = by_shape(self._earlier)[0] if self._earlier else []
        self._streams = {}

    def feed(self, report: Report, taken: list[CheckedFrame]) -> None:
        """Takes in a report, of whose frames the recorder kept `taken`."""
        if isinstance(report, StreamOpened):
            self._infos[report.stream.id] = report.stream
        elif isinstance(report, Frames | Marks) and (info := self._infos.get(report.stream)):
            history = self._streams.setdefault(report.stream, StreamHistory(info))
            history.extend(taken)
            history.marks.extend(report.marks if isinstance(report, Marks) else ())

    def found(self) -> list[Run]:
        """Returns this turn's whole runs of the usual shape."""
        runs = find_runs(self.streams, self.name)
        new = set(map(id, runs))
        usual = by_shape([*self._earlier, *runs])[0] if runs else []
        return [run for run in usual if id(run) in new]

    def is_over(self) -> bool:
        """Whether this turn has a run, or the page has begun to animate and so will have none."""
        frames = [f for stream in self.streams for f in stream.frames if f.raw.draws_or_computes]
        return bool(self.found() or (frames and is_animated(frames)))

    def is_plain(self) -> bool:
        """Whether the turn is over, or the page has submitted for so long that it has no runs."""
        return self.is_over() or any(map(_goes_on_and_on, self.streams))


def _goes_on_and_on(stream: StreamHistory) -> bool:
    raws = [frame.raw for frame in stream.frames]
    if not raws:
        return False
    compiling = (e.start_ms for r in raws for e in r.cpu_events if e.kind is CpuEventKind.PIPELINE)
    held = [mark.end_ms for mark in stream.marks if mark.kind is MarkKind.HELD]
    # The first submits may be from before the pause.
    since_ms = max([raws[0].cpu_start_ms, *compiling, *held])
    patience_ms = _PATIENCE_MS if len(stream.marks) > len(held) else _PATIENCE_WITHOUT_WAITS_MS
    return raws[-1].cpu_start_ms - since_ms > patience_ms
