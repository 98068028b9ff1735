"""The two sides of a comparison, and a baseline's way through a reload of the page."""

import base64

from pyengine.analysis.recorder import Recorder
from pyengine.capture.contents import Capture, RecordedStream
from pyengine.capture.file import CaptureError, from_bytes, to_bytes
from pyengine.compare.verdicts import Comparison, Verdict
from pyengine.frames.validity import CheckedFrame
from webapp.dashboard.state.dashboard import DashboardState

# A tab's storage holds about 5 MB of text.
_MAX_STORED_FRAMES = 5000


def current_run(state: DashboardState, after: CheckedFrame | None = None) -> Recorder | None:
    """An opened capture, or the live frames since the work last changed and since `after`."""
    history = state.shown.history
    if state.shown.opened or history is None:
        return state.shown.opened
    summary = state.shown.summary
    frames = summary.table.frames[summary.headline.rows]
    start = next((index + 1 for index, frame in enumerate(frames) if frame is after), 0)
    raws = [frame.raw for frame in frames[start:]]
    if not raws:
        return None
    stream = RecordedStream(history.info, raws, state.shown.clock_step_ns, marks=[*history.marks])
    conditions = state.source.conditions_of(frames[-1], history.info)
    return Recorder.from_capture(Capture(conditions, [stream]))


def doubt_about(baseline: Recorder, current: Recorder, comparison: Comparison) -> str:
    """Why the two may not be the same work before and after a change, or nothing."""
    one_sided = (Verdict.ADDED, Verdict.REMOVED)
    if comparison.passes and all(change.verdict in one_sided for change in comparison.passes):
        return "The two have no pass in common, so this compares unrelated work."
    a, b = (side.conditions.target.partition("?")[0] for side in (baseline, current))
    return f"The two are of different targets, {a} and {b}." if a and b and a != b else ""


def to_text(baseline: Recorder | None) -> str:
    if baseline is None or baseline.frame_count > _MAX_STORED_FRAMES:
        return ""
    return base64.b64encode(to_bytes(baseline.capture())).decode()


def from_text(text: str) -> Recorder | None:
    try:
        return Recorder.from_capture(from_bytes(base64.b64decode(text))) if text else None
    except (CaptureError, ValueError):
        return None  # Left by another version of GPU Lens. A baseline is quickly pinned again.
