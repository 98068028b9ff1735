"""Decides which of a stream's timestamps were really measured."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from pyengine.capture.model import LostReason, RawFrame
from pyengine.frames.clock import STOCK_CHROME_STEP_NS, ClockStep

# More than any source keeps in flight, so that a reused query's last value is still known.
_REMEMBERED_FRAMES = 16

Span = tuple[int, int]


@dataclass(slots=True)
class CheckedFrame:
    raw: RawFrame
    #: Why a pass has no time, by its index. Empty when the whole frame is lost: see `raw.lost`.
    lost: dict[int, LostReason]
    #: From the opening marker's begin to the closing marker's end.
    markers: Span | None = None
    #: The GPU's counter started again just before this frame.
    clock_reset: bool = False

    @property
    def spans(self) -> list[Span | None]:
        """Begin and end of each pass, or None. Kept, they would be most of a capture's memory."""
        if self.raw.lost:
            return [None] * len(self.raw.passes)
        stamps = self.raw.stamps
        spans: list[Span | None] = list(zip(stamps[::2], stamps[1::2], strict=True))
        for index in self.lost:
            spans[index] = None
        return spans

    @property
    def has_time(self) -> bool:
        return self.raw.lost is None and 2 * len(self.lost) < len(self.raw.stamps)

    @property
    def complete(self) -> bool:
        return not self.lost and self.raw.lost is None

    @property
    def lost_reasons(self) -> list[LostReason]:
        """One entry for a lost frame, or else one for each lost pass."""
        return [self.raw.lost] if self.raw.lost else list(self.lost.values())


class _Earlier(NamedTuple):
    order: tuple[float, int]
    read_ms: float | None
    spans: list[Span | None]
    first_ns: int
    last_ns: int


class Validator:
    """Checks the frames of one stream. They may arrive out of order."""

    def __init__(self) -> None:
        self._clock = ClockStep()
        self._recent: deque[_Earlier] = deque(maxlen=_REMEMBERED_FRAMES)

    @property
    def clock_step_ns(self) -> int | None:
        return self._clock.step_ns

    def check(self, frame: RawFrame) -> CheckedFrame:
        if frame.lost:
            return CheckedFrame(frame, {})
        pairs: list[Span] = list(zip(frame.stamps[::2], frame.stamps[1::2], strict=True))
        if frame.markers:
            pairs.append(frame.markers)
        lost = {
            index: LostReason.REVERSED if begin and end else LostReason.UNWRITTEN
            for index, (begin, end) in enumerate(pairs)
            if not 0 < begin <= end
        }
        lost.update(frame.untimed or {})
        spans: list[Span | None] = list(pairs)
        for index in lost:
            spans[index] = None
        reset = self._drop_stale(frame, spans, lost)
        self._remember(frame, spans)
        markers = None
        if frame.markers:
            markers = spans.pop()
            lost.pop(len(spans), None)
        return CheckedFrame(frame, lost, markers, reset)

    def _drop_stale(
        self, frame: RawFrame, spans: list[Span | None], lost: dict[int, LostReason]
    ) -> bool:
        """Move stale spans to `lost`. Returns whether the counter was reset instead."""
        valid = [span for span in spans if span]
        if not valid or not self._recent:
            return False
        order = (frame.cpu_start_ms, frame.number)
        if order > self._recent[-1].order and min(valid)[0] > self._recent[-1].last_ns:
            return False
        earlier = [seen for seen in self._recent if seen.order < order]
        if not earlier:
            return False
        step = self._clock.step_ns or STOCK_CHROME_STEP_NS
        repeats = self._repeats(frame, spans, earlier, step)
        # Frames may overlap, but no pass ends before the frame ahead of it began.
        floor = max(seen.first_ns for seen in earlier) - step
        behind = {index for index, span in enumerate(spans) if span and span[1] < floor}
        # A fresh end beside an old begin would read as a pass several frames long.
        begins = {span[0] for seen in earlier for span in seen.spans if span and span[0] < floor}
        repeats |= {index for index, span in enumerate(spans) if span and span[0] in begins}
        reset = len(behind | repeats) == len(valid) and bool(behind - repeats)
        for index in repeats if reset else behind | repeats:
            spans[index] = None
            lost[index] = LostReason.STALE
        if reset:
            self._recent.clear()
            self._clock.restart()
        return reset

    @staticmethod
    def _repeats(
        frame: RawFrame, spans: list[Span | None], earlier: list[_Earlier], step: int
    ) -> set[int]:
        """The spans seen before, although the clock has since moved on by more than a step."""
        read_ms = {span: seen.read_ms for seen in earlier for span in seen.spans if span}
        clock_ns = max(span[0] for span in read_ms)
        repeats = set()
        for index, span in enumerate(spans):
            if span is None:
                continue
            if span in read_ms:
                then = read_ms[span]
                waited_ns = 0 if then is None else (frame.cpu_start_ms - then) * 1e6
                if clock_ns > span[1] + step or waited_ns > 2 * step:
                    repeats.add(index)
            clock_ns = max(clock_ns, span[0])
        return repeats

    def _remember(self, frame: RawFrame, spans: list[Span | None]) -> None:
        stamps = [stamp for span in spans if span for stamp in span]
        if not stamps:
            return
        self._clock.observe(stamps)
        order = (frame.cpu_start_ms, frame.number)
        seen = _Earlier(order, frame.cpu_read_ms, list(spans), min(stamps), max(stamps))
        in_order = not self._recent or order >= self._recent[-1].order
        self._recent.append(seen)
        if not in_order:
            by_order = sorted(self._recent, key=lambda earlier: earlier.order)
            self._recent = deque(by_order, maxlen=_REMEMBERED_FRAMES)
