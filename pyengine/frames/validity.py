"""Decides which of a stream's timestamps were really measured."""

import bisect
from collections import deque
from typing import NamedTuple

from pyengine.capture.model import LostReason, RawFrame, WorkKind
from pyengine.frames.checked import CheckedFrame, Span
from pyengine.frames.clock import STOCK_CHROME_STEP_NS, ClockStep, Readings, has_jumped

__all__ = ["CheckedFrame", "Span", "Validator"]

# More than any source keeps in flight, so that a reused query's last value is still known.
_REMEMBERED_FRAMES = 16
# Any GPU may begin a pass a few microseconds before the last one has drained.
_LEAST_OVERLAP_NS = 50_000


class _Earlier(NamedTuple):
    order: tuple[float, int]
    spans: list[Span | None]
    when: Readings
    frame: CheckedFrame
    #: The latest end of its passes, which leaves the markers out.
    end_ns: int


class Validator:
    """Checks the frames of one stream. They may arrive out of order."""

    def __init__(self) -> None:
        self._clock = ClockStep()
        self._recent: list[_Earlier] = []
        self._lost_frames: deque[tuple[float, int]] = deque(maxlen=_REMEMBERED_FRAMES)
        #: The first frame since the clock last went back.
        self._went_back_at: tuple[float, int] | None = None
        #: Whether the latest frame began while the one before it still ran.
        self._overlapping = False

    @property
    def clock_step_ns(self) -> int | None:
        """The step of the GPU's clock. None until enough timestamps have been seen."""
        return self._clock.step_ns

    def check(self, frame: RawFrame) -> CheckedFrame:
        """Returns the frame with its unwritten, reversed and stale timestamps marked as lost."""
        order = (frame.cpu_start_ms, frame.number)
        if frame.lost:
            self._lost_frames.append(order)
            return CheckedFrame(frame, {})
        pairs: list[Span] = list(zip(frame.stamps[::2], frame.stamps[1::2], strict=True))
        if frame.markers:
            pairs.append(frame.markers)
        lost = {
            index: LostReason.REVERSED if begin and end else LostReason.UNWRITTEN
            for index, (begin, end) in enumerate(pairs)
            if not 0 < begin <= end
        }
        if lost:
            lost.update(dict.fromkeys(_empty_passes(frame, pairs), LostReason.EMPTY))
        lost.update(frame.untimed or {})
        spans: list[Span | None] = list(pairs)
        for index in lost:
            spans[index] = None
        checked = CheckedFrame(frame, lost, earlier_end_ns=frame.earlier_end_ns)
        place = None
        # A frame that arrives late may be from before the clock went back, and fit no other.
        if self._went_back_at is None or order >= self._went_back_at:
            checked.clock_reset = self._drop_stale(frame, spans, lost)
            place = self._remember(checked, spans)
        if frame.markers:
            checked.markers = spans.pop()
            lost.pop(len(spans), None)
        if place is not None:
            self._link(place)
        return checked

    def _drop_stale(
        self, frame: RawFrame, spans: list[Span | None], lost: dict[int, LostReason]
    ) -> bool:
        """Move stale spans to `lost`. Returns whether the counter was reset."""
        valid = [span for span in spans if span]
        if not valid or not self._recent:
            return False
        order = (frame.cpu_start_ms, frame.number)
        if order > self._recent[-1].order and min(valid)[0] > self._recent[-1].when.last_ns:
            return False
        earlier = [seen for seen in self._recent if seen.order < order]
        if not earlier:
            return False
        step = self._clock.step_ns or STOCK_CHROME_STEP_NS
        repeats = self._repeats(frame, spans, earlier, step)
        # Frames may overlap, but no pass ends before the frame ahead of it began.
        floor = max(seen.when.first_ns for seen in earlier) - step
        behind = {index for index, span in enumerate(spans) if span and span[1] < floor}
        # A fresh end beside an old begin would read as a pass several frames long.
        begins = {span[0] for seen in earlier for span in seen.spans if span and span[0] < floor}
        repeats |= {index for index, span in enumerate(spans) if span and span[0] in begins}
        went_back = len(behind | repeats) == len(valid) and bool(behind - repeats)
        for index in repeats if went_back else behind | repeats:
            spans[index] = None
            lost[index] = LostReason.STALE
        if went_back:
            self._went_back_at = order
            self._recent.clear()
            self._clock.restart()
        # A counter that starts again is near 0. A jump is a tiny part of the whole count.
        return went_back and 2 * max(valid)[1] < floor

    @staticmethod
    def _repeats(
        frame: RawFrame, spans: list[Span | None], earlier: list[_Earlier], step: int
    ) -> set[int]:
        """The spans seen before, although the clock has since moved on by more than a step."""
        read_ms = {span: seen.when.cpu_read_ms for seen in earlier for span in seen.spans if span}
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

    def _remember(self, checked: CheckedFrame, spans: list[Span | None]) -> int | None:
        """Returns its place among the recent frames, unless it has no timestamps."""
        stamps = [stamp for span in spans if span for stamp in span]
        if not stamps:
            return None
        self._clock.observe(stamps)
        raw = checked.raw
        order = (raw.cpu_start_ms, raw.number)
        when = Readings(min(stamps), max(stamps), raw.cpu_start_ms, raw.cpu_read_ms)
        end_ns = max(stamps[:-2] if raw.markers and spans[-1] else stamps, default=0)
        del self._recent[: 1 - _REMEMBERED_FRAMES]
        place = bisect.bisect_left(self._recent, order, key=lambda seen: seen.order)
        self._recent.insert(place, _Earlier(order, list(spans), when, checked, end_ns))
        return place

    def _link(self, place: int) -> None:
        """Tell the frame at `place` where earlier ones ended, and any later ones where it did."""
        recent, this = self._recent, self._recent[place]
        for index in range(max(1, place), len(recent)):
            before, frame = recent[index - 1], recent[index].frame
            ends = (frame.earlier_end_ns, before.end_ns, before.frame.earlier_end_ns)
            frame.earlier_end_ns = max(ends)
        step = self._clock.step_ns or STOCK_CHROME_STEP_NS
        if this.frame.earlier_end_ns > this.when.first_ns + max(step, _LEAST_OVERLAP_NS):
            self._overlapping = True
            oldest = recent[0].frame
            # Timing began in mid-run, and only now does it show that frames overlap.
            if place == 1 and oldest.raw.number and not oldest.earlier_end_ns:
                _doubt_first_pass(oldest)
                this.frame.doubts_earlier = True
        elif self._overlapping and self._is_after_a_gap(place):
            _doubt_first_pass(this.frame)
        else:
            self._overlapping = False

    def _is_after_a_gap(self, place: int) -> bool:
        this = self._recent[place]
        if place == 0:
            return this.order == self._went_back_at
        before = self._recent[place - 1]
        lost_between = any(before.order < order < this.order for order in self._lost_frames)
        return lost_between or has_jumped(before.when, this.when)


def _empty_passes(frame: RawFrame, pairs: list[Span]) -> list[int]:
    """Returns the passes with nothing in them, for which Metal writes no timestamp."""
    counts = [info.draws + info.dispatches for info in frame.passes]
    # A source that counts nothing, such as TimingManager, cannot tell which are empty.
    if not any(counts):
        return []
    rows = enumerate(zip(frame.passes, counts, pairs, strict=False))
    return [
        index
        for index, (info, count, pair) in rows
        if pair == (0, 0) and not count and info.kind is not WorkKind.COPY
    ]


def _doubt_first_pass(frame: CheckedFrame) -> None:
    """Counts the frame's first timed pass as lost.

    It takes in the unknown rest of the frame before. The passes after it count from its end.
    """
    for index, span in enumerate(frame.spans):
        if span:
            frame.lost[index] = LostReason.OVERLAPPED
            frame.earlier_end_ns, frame.markers = span[1], None
            return
