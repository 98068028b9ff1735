"""Turns a source's reports, or a capture, into checked frames: the one input of every view."""

import bisect
import dataclasses
import math
from collections import Counter, deque
from collections.abc import Iterable
from typing import Self

from pyengine.analysis.hitches.causes import Explainer
from pyengine.analysis.hitches.detector import HitchDetector
from pyengine.analysis.lanes.pieces import Piece
from pyengine.analysis.lanes.spans import note_browser_times
from pyengine.analysis.lanes.timeline import Lanes
from pyengine.analysis.lanes.trimming import trimmed
from pyengine.analysis.ledger import Ledger
from pyengine.analysis.stream_history import FRAME_LAG_MS, StreamHistory, time_order
from pyengine.capture import codec
from pyengine.capture.contents import Capture, Hitch, Measurement, RecordedStream
from pyengine.capture.file import bulk_allocation
from pyengine.capture.model import Conditions, LostReason, RawFrame, StreamCause, StreamInfo
from pyengine.capture.tracks import Track
from pyengine.capture.unpack import MAX_BYTES
from pyengine.capture.usage import Fault, with_faults
from pyengine.frames.validity import CheckedFrame, Validator
from pyengine.protocol import (
    Faults,
    Frames,
    JobDone,
    JobFailed,
    JobProgress,
    Marks,
    Report,
    StreamCut,
    StreamOpened,
    Tracks,
)

#: A source that fails or is killed takes along whatever it had yet to tell.
CUT_SHORT = (
    "A page, worker or scene ended with no warning, so the frames of its last moments may be "
    "missing, and not counted in Lost."
)
# The rest of a file's room is for conditions, stream headers and measurements.
_MAX_FRAME_BYTES = MAX_BYTES * 7 // 8
_MAX_STREAMS = 512
_MAX_ROLLING_STREAMS = 16
_MAX_STREAM_HEADER_BYTES = 2**15
_MAX_TARGET_CHARACTERS = 2000


class _OpenStream:
    """A stream that a source still sends to. After a clock reset it has a new history."""

    def __init__(self, source_id: str, history: StreamHistory) -> None:
        self.source_id = source_id
        self.history = history
        self.validator = Validator()
        self.detector = HitchDetector()
        #: The stream before the latest clock reset, and the first frame after it.
        self.before_reset: tuple[StreamHistory, tuple[float, int]] | None = None


class Recorder:
    """The streams, errors and measurements of one recording, live or from a file.

    With `max_frames`, each stream keeps only its latest frames, and old streams make room.
    """

    def __init__(self, max_frames: int | None = None) -> None:
        if max_frames is not None and max_frames < 1:
            raise ValueError(f"max_frames is {max_frames}. Give 1 or more, or None for no limit.")
        self._conditions = Conditions()
        #: The target and its options as words of a command. No file keeps them: they may be secret.
        self.typed: tuple[str, ...] = ()
        self.measurements: list[Measurement] = []
        #: Of every stream, the warm-up included. None for a capture that did not record them.
        self.faults: list[Fault] | None = []
        self.streams: list[StreamHistory] = []
        #: The tracks, and what they say of any stretch of time.
        self.lanes = Lanes()
        self._explainer = Explainer()
        #: The stream that last got a frame, or the first to open if none has.
        self.latest: StreamHistory | None = None
        #: Every frame taken so far, lost and rolled-off ones included.
        self.frame_count = 0
        #: Something was turned away, because a capture could hold no more.
        self.full = False
        self._cut = False
        self._max_frames = max_frames
        self._open_streams: dict[str, _OpenStream] = {}
        self._ledger = Ledger()

    @classmethod
    def from_capture(cls, capture: Capture) -> Self:
        """Returns a recorder that holds a capture, with its frames checked."""
        recorder = cls()
        recorder.conditions = capture.conditions
        recorder.measurements = list(capture.measurements)
        recorder.faults = capture.faults
        with bulk_allocation():
            recorder.streams = [_check_stream(stream) for stream in capture.streams]
        recorder.frame_count = sum(len(history.frames) for history in recorder.streams)
        used = [history for history in recorder.streams if history.frames] or recorder.streams
        recorder.latest = used[-1] if used else None
        recorder.add_tracks(capture.tracks)
        return recorder

    @property
    def conditions(self) -> Conditions:
        """How the frames were recorded, with a note if a stream ended with no warning."""
        return self._noted(self._conditions)

    @conditions.setter
    def conditions(self, conditions: Conditions) -> None:
        self._conditions = conditions

    def _noted(self, conditions: Conditions) -> Conditions:
        if not self._cut or CUT_SHORT in conditions.notes:
            return conditions
        return dataclasses.replace(conditions, notes=(*conditions.notes, CUT_SHORT))

    @property
    def main(self) -> StreamHistory | None:
        """The stream with the most timed frames; of equals, the later."""
        return max(
            reversed(self.streams),
            key=lambda history: (history.timed_count, len(history.frames)),
            default=None,
        )

    def feed(self, report: Report) -> list[CheckedFrame]:
        """Takes in any report, and returns the frames that it added."""
        if isinstance(report, StreamOpened):
            if history := self._open(report.stream):
                self._open_streams[report.stream.id] = _OpenStream(report.stream.id, history)
            else:
                self._open_streams.pop(report.stream.id, None)
        elif isinstance(report, Frames) and report.stream in self._open_streams:
            return self._take_all(report)
        elif isinstance(report, JobProgress | JobDone | JobFailed):
            self._note_measurement(running=isinstance(report, JobProgress))
        elif isinstance(report, Tracks):
            self._note_measurement(running=report.interrupting)
            self._take_tracks([Piece(track) for track in report.tracks])
        elif isinstance(report, Marks) and report.stream in self._open_streams:
            for mark in report.marks:
                if self._ledger.size_with_mark(mark) <= _MAX_FRAME_BYTES:
                    self._open_streams[report.stream].history.add_mark(mark)
        elif isinstance(report, StreamCut):
            self._cut |= report.stream in self._open_streams
        elif isinstance(report, Faults):
            self.faults = with_faults(self.faults or [], report.faults)
        return []

    def add_tracks(self, tracks: Iterable[Track]) -> None:
        """Keeps tracks, which give frames their time in the browser's lane, and hitches causes."""
        self._use_tracks([*self.lanes.pieces, *map(Piece, tracks)], -math.inf, -math.inf)

    def _take_tracks(self, new: list[Piece]) -> None:
        if new:
            main = self.main
            now_ms = max((stream.last_frame_ms for stream in self.streams), default=-math.inf)
            stretches = [
                each
                for stream in self.streams
                # A report is about the main stream, so that keeps its own last minute.
                for each in stream.tracked_stretches(
                    stream.last_frame_ms if stream is main else now_ms
                )
            ]
            origins_ms = (stream.info.cpu_origin_ms for stream in self.streams)
            kept = trimmed([*self.lanes.pieces, *new], stretches, origins_ms)
            since_ms = min(piece.start_ms for piece in new)
            traced_ms = min((piece.start_ms for piece in new if not piece.log), default=math.inf)
            self._use_tracks(kept, since_ms - FRAME_LAG_MS, traced_ms - FRAME_LAG_MS)

    def _use_tracks(self, pieces: list[Piece], since_ms: float, traced_ms: float) -> None:
        """Makes the lanes of these tracks, and explains the hitches again by them.

        Hitches from before `since_ms`, and frames from before `traced_ms`, stay as they are.
        """
        self.lanes = Lanes(pieces)
        explainer = self._explainer = Explainer(self.lanes)
        for history in self.streams:
            if history.frames and history.last_frame_ms < since_ms:
                continue
            start_ms = since_ms - history.info.cpu_origin_ms
            history.hitches = [
                explainer.explained(each, history.info)
                if any(raw.cpu_start_ms >= start_ms for raw in each.frames)
                else each
                for each in history.hitches
            ]
            if self.lanes.traces:
                traced = traced_ms - history.info.cpu_origin_ms, 0
                first = bisect.bisect_left(history.frames, traced, key=time_order)
                note_browser_times(history.frames[first:], history.info, self.lanes.webgpu)

    def _note_measurement(self, *, running: bool) -> None:
        for stream in self._open_streams.values():
            stream.detector.note_measurement(running=running)

    def skip(self, stream: str, frame: RawFrame) -> None:
        """Take note of a frame that is not kept, as in a warm-up: the next may overlap it."""
        if stream in self._open_streams:
            self._open_streams[stream].validator.check(frame)

    def end_at(self, time_ms: float) -> None:
        """Drop what was submitted after this time, counted from 1970. Feed nothing afterwards."""
        for history in self.streams:
            end_ms = time_ms - history.info.cpu_origin_ms
            late = [
                f for f in history.frames if (f.raw.cpu_submit_ms or f.raw.cpu_start_ms) >= end_ms
            ]
            if late:
                first = min(frame.raw.number for frame in late)
                self.frame_count -= len(late)
                history.lost -= Counter(why for frame in late for why in frame.lost_reasons)
                history.frames = [frame for frame in history.frames if frame.raw.number < first]
                history.marks = deque(mark for mark in history.marks if mark.by_end <= first)

    def capture(self, conditions: Conditions | None = None) -> Capture:
        """Returns a snapshot to save. Frames that arrive later do not change it."""
        streams = [
            RecordedStream(
                history.info,
                [checked.raw for checked in history.frames],
                history.clock_step_ns,
                dict(history.lost),
                [dataclasses.replace(hitch, frames=hitch.frames[:]) for hitch in history.hitches],
                list(history.marks),
            )
            for history in self.streams
        ]
        conditions = self._noted(conditions or self._conditions)
        tracks = self.lanes.tracks
        return Capture(conditions, streams, list(self.measurements), self.faults, tracks)

    def _open(self, info: StreamInfo, clock_step_ns: int | None = None) -> StreamHistory | None:
        # A data: address can be as long as the page.
        info = dataclasses.replace(info, target=info.target[:_MAX_TARGET_CHARACTERS])
        if len(codec.dump_json(codec.encode(info))) > _MAX_STREAM_HEADER_BYTES:
            return None
        limit = _MAX_ROLLING_STREAMS if self._max_frames else _MAX_STREAMS
        if len(self.streams) >= limit and not self._drop_a_stream():
            self.full = True
            return None
        taken = {history.info.id for history in self.streams}
        unique, count = info.id, 1
        while unique in taken:
            count += 1
            unique = f"{info.id}.{count}"
        history = StreamHistory(dataclasses.replace(info, id=unique), clock_step_ns, self._ledger)
        self.streams.append(history)
        self.latest = self.latest or history
        return history

    def _drop_a_stream(self, keep: StreamHistory | None = None) -> bool:
        """Drop an empty stream or, in a rolling history, the one that has been quiet longest."""
        others = [history for history in self.streams if history not in (self.latest, keep)]
        victim = next((history for history in others if not history.frames), None)
        if victim is None and self._max_frames and others:
            victim = min(others, key=lambda h: h.info.cpu_origin_ms + h.frames[-1].raw.cpu_start_ms)
        if victim is None:
            return False
        self.streams.remove(victim)
        victim.drop_oldest(len(victim.frames))
        victim.set_hitches([])
        self._open_streams = {
            key: stream
            for key, stream in self._open_streams.items()
            if stream.history is not victim
        }
        for stream in self._open_streams.values():
            if stream.before_reset and stream.before_reset[0] is victim:
                stream.before_reset = None
        return True

    def _take_all(self, report: Frames) -> list[CheckedFrame]:
        stream = self._open_streams[report.stream]
        taken = []
        sent = shared = None
        for raw in report.frames:
            if shared is None or raw.passes is not sent:
                sent, shared = raw.passes, self._ledger.shared(raw.passes)
            raw = dataclasses.replace(raw, passes=shared)
            checked = self._take(stream, raw) if self._make_room(stream.history, raw) else None
            if checked is None:
                self.full = True
                break
            taken.append(checked)
        self.frame_count += len(taken)
        return taken

    def _make_room(self, history: StreamHistory, raw: RawFrame) -> bool:
        while self._ledger.size_with(raw) > _MAX_FRAME_BYTES:
            if not self._max_frames:
                return False
            if not self._drop_a_stream(keep=history):
                if not history.frames:
                    return False
                history.drop_oldest()
        return True

    def _take(self, stream: _OpenStream, raw: RawFrame) -> CheckedFrame | None:
        if stream.before_reset and (raw.cpu_start_ms, raw.number) < stream.before_reset[1]:
            checked = Validator().check(raw)
            stream.before_reset[0].add(checked, self._max_frames)
            return checked
        checked = stream.validator.check(raw)
        _note_context(checked)
        if checked.clock_reset:
            old = self.latest = stream.history
            info = dataclasses.replace(old.info, id=stream.source_id, cause=StreamCause.CLOCK_RESET)
            new = self._open(info, old.clock_step_ns)
            if new is None:
                return None
            stream.history, stream.detector = new, HitchDetector()
            stream.before_reset = (old, time_order(checked))
        history = self.latest = stream.history
        history.clock_step_ns = stream.validator.clock_step_ns or history.clock_step_ns
        history.add(checked, self._max_frames)
        # The submits of a run are unlike each other, so only whole runs can be hitches.
        in_run = raw.submit and history.marks
        if not in_run and stream.detector.add(checked, history.clock_step_ns):
            history.set_hitches(self._explained(stream.detector.hitches, history))
        return checked

    def _explained(self, hitches: list[Hitch], history: StreamHistory) -> list[Hitch]:
        """Explains those that are new, or have more neighbours than when they were explained."""
        known = {(each.frame, len(each.frames)): each for each in history.hitches}
        return [
            known.get((each.frame, len(each.frames)))
            or self._explainer.explained(each, history.info)
            for each in hitches
        ]


def _note_context(checked: CheckedFrame) -> None:
    """Write down what only earlier frames show, since they may be gone when this one is saved."""
    stale = {index: why for index, why in checked.lost.items() if why is LostReason.STALE}
    if stale:
        untimed = {**(checked.raw.untimed or {}), **stale}
        checked.raw = dataclasses.replace(checked.raw, untimed=untimed)
    begin = min(filter(None, checked.raw.stamps), default=0)
    if 0 < begin < checked.earlier_end_ns and LostReason.OVERLAPPED not in checked.lost.values():
        checked.raw = dataclasses.replace(checked.raw, earlier_end_ns=checked.earlier_end_ns)


def _check_stream(stream: RecordedStream) -> StreamHistory:
    validator = Validator()
    frames = sorted(map(validator.check, stream.frames), key=time_order)
    history = StreamHistory(stream.info, stream.clock_step_ns or validator.clock_step_ns)
    history.frames = frames
    history.lost = Counter(why for checked in frames for why in checked.lost_reasons)
    history.lost |= Counter(stream.lost)
    history.hitches = list(stream.hitches)
    history.marks.extend(stream.marks)
    return history
