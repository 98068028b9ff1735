"""The two sides of a comparison, and a baseline's way through a reload of the page."""

import base64
import dataclasses
import statistics

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.usage.page_usage import other_devices
from pyengine.capture.contents import Capture, RecordedStream
from pyengine.capture.file import CaptureError, from_bytes, to_bytes
from pyengine.capture.model import RawFrame
from pyengine.compare.verdicts import Comparison, Verdict
from pyengine.frames.validity import CheckedFrame
from webapp.dashboard.state.dashboard import DashboardState

# A tab's storage holds about 5 MB of text.
_MAX_STORED_FRAMES = 5000


def current_side(state: DashboardState, after: CheckedFrame | None = None) -> Recorder | None:
    """Returns an opened capture, or the live frames since the work changed and since `after`."""
    history = state.shown.history
    if state.shown.opened or history is None:
        return state.shown.opened
    summary = state.shown.summary
    frames = summary.table.frames[summary.headline.rows]
    start = next((index + 1 for index, frame in enumerate(frames) if frame is after), 0)
    raws = [frame.raw for frame in frames[start:]]
    if not raws:
        return None
    before = summary.table.frames[: summary.headline.rows.start + start][-1:]
    settled = _without_rebuilds(raws, before[0].raw if before else None)
    streams = [
        RecordedStream(history.info, settled, state.shown.clock_step_ns, marks=[*history.marks])
    ]
    # With fewer frames, or as many and an earlier place, another device is not the main stream.
    timed = max(1, sum(frame.has_time for frame in frames[start:]))
    for lane in other_devices(raws, state.shown.recorder.streams):
        for other, theirs in lane:
            streams.insert(0, RecordedStream(other.info, theirs[-timed:], marks=[*other.marks]))
    conditions = state.source.conditions_of(frames[-1], history.info)
    return Recorder.from_capture(Capture(conditions, streams))


def _without_rebuilds(frames: list[RawFrame], before: RawFrame | None) -> list[RawFrame]:
    """Returns the frames, without the memory figures of those that rebuilt the scene.

    A control that rebuilds the scene holds the old objects and the new for a moment.
    That is the cost of the change, and not of the work that is compared. So a frame that makes
    more objects than usual, or is the first of new work, keeps its times but gives no memory.
    """
    usual = statistics.median_low([f.usage.resources_created for f in frames if f.usage] or [0])
    rebuilt = {
        id(f) for f in frames if f.usage and f.usage.resources_created > usual and not f.submit
    }
    if before and before.work_revision != frames[0].work_revision:
        rebuilt.add(id(frames[0]))
    return [dataclasses.replace(f, usage=None) if id(f) in rebuilt else f for f in frames]


def doubt_about(baseline: Recorder, current: Recorder, comparison: Comparison) -> str:
    """Returns why the two may not be the same work before and after a change, or ""."""
    one_sided = (Verdict.ADDED, Verdict.REMOVED)
    if comparison.passes and all(change.verdict in one_sided for change in comparison.passes):
        return "The two have no pass in common, so this compares unrelated work."
    a, b = (side.conditions.target.partition("?")[0] for side in (baseline, current))
    return f"The two are of different targets, {a} and {b}." if a and b and a != b else ""


def to_text(baseline: Recorder | None) -> str:
    """Returns the baseline as text for the page to store, or "" if there is none or it is long."""
    if baseline is None or baseline.frame_count > _MAX_STORED_FRAMES:
        return ""
    return base64.b64encode(to_bytes(baseline.capture())).decode()


def from_text(text: str) -> Recorder | None:
    """Returns the baseline that `to_text` wrote, or None if the text holds none."""
    try:
        return Recorder.from_capture(from_bytes(base64.b64decode(text))) if text else None
    except (CaptureError, ValueError):
        return None  # Left by another version of GPU Lens. A baseline is quickly pinned again.
