"""A frame whose timestamps have been checked: the input of every sum."""

from dataclasses import dataclass

from pyengine.capture.model import LostReason, RawFrame

Span = tuple[int, int]


@dataclass(slots=True)
class CheckedFrame:
    """A raw frame, with which of its passes have valid timestamps."""

    raw: RawFrame
    #: Why a pass has no time, by its index. Empty when the whole frame is lost: see `raw.lost`.
    lost: dict[int, LostReason]
    #: From the opening marker's begin to the closing marker's end.
    markers: Span | None = None
    #: The GPU's counter started again just before this frame.
    clock_reset: bool = False
    #: The latest end of the frames before, or 0. Time until then is theirs: on a GPU that renders
    #: in tiles, a frame's first pass begins while the frame before still runs.
    earlier_end_ns: int = 0
    #: The GPU process's work until the next frame began. None if no trace covers that.
    browser_ms: float | None = None
    #: Checking it showed that a pass of an earlier frame has no valid time after all.
    doubts_earlier: bool = False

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
    def extent(self) -> Span | None:
        """The span from the earliest begin of the frame's passes to the latest end."""
        stamps = self.raw.stamps
        if self.lost:
            stamps = [stamp for span in self.spans if span for stamp in span]
        return (min(stamps[::2]), max(stamps[1::2])) if stamps else None

    @property
    def has_time(self) -> bool:
        """Whether at least one pass has valid timestamps."""
        return self.raw.lost is None and 2 * len(self.lost) < len(self.raw.stamps)

    @property
    def complete(self) -> bool:
        """Whether every pass that does any work has a time."""
        if self.raw.lost or not self.lost:
            return not self.raw.lost
        return all(why is LostReason.EMPTY for why in self.lost.values())

    @property
    def interval_ns(self) -> int | None:
        """The time between the markers, without what earlier frames still took."""
        if self.markers is None:
            return None
        begin, end = self.markers
        return max(0, end - max(begin, self.earlier_end_ns))

    @property
    def lost_reasons(self) -> list[LostReason]:
        """The reason that the frame was lost, or else that of each lost pass."""
        return [self.raw.lost] if self.raw.lost else list(self.lost.values())
