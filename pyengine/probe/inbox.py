"""Makes one source out of what the probes in a tab send. None of it is taken on trust."""

import dataclasses
import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from pyengine.capture.codec import DecodeError
from pyengine.capture.model import PassInfo, RawFrame, StreamCause, StreamInfo
from pyengine.probe.addresses import message_without_secrets
from pyengine.probe.allocations import Allocations, PageMemory
from pyengine.probe.owed import FrameKey, OwedFrames
from pyengine.probe.pass_names import plainly_named
from pyengine.probe.questions import Questions
from pyengine.protocol import (
    Capability,
    CpuFrames,
    DraftFrames,
    Ending,
    Faults,
    Flushed,
    Frames,
    Hello,
    Marks,
    Problem,
    ProblemCause,
    Report,
    SetPaused,
    SetTiming,
    SourceStatus,
    StreamCut,
    StreamOpened,
    Submitted,
    TimingState,
    decode_report,
)

T = TypeVar("T")

HELLO = Hello((Capability.SETTLED_PAUSE, Capability.FLUSH, Capability.LEAVE_DISPLAY))
MAX_WAITING_CHARACTERS = 128 * 2**20
_MAX_STREAMS = 4096
_MAX_PROBLEMS = 20
_MAX_TEXT = 2000
_MAX_NAME = 256
_MAX_ITEMS = 16
_MAX_CPU_EVENTS = 128
_MAX_CPU_MS = 1e14
#: The usage of the message that tells of a device's end.
_CLOSED = [["closed"]]
#: A tab's state is the first of these that any of its probes is in.
_PRECEDENCE = (TimingState.FAILED, TimingState.ON, TimingState.LOADING, TimingState.OFF)


@dataclass(slots=True)
class _Realm:
    """One probe: a document or a worker."""

    address: Hashable
    #: From the probe's own stream ids to ones that are unique in the tab.
    stream_ids: dict[str, str] = field(default_factory=dict)
    status: SourceStatus | None = None
    #: The streams that have announced frames, and whose devices are alive.
    working: set[str] = field(default_factory=set)
    #: It has given warning of its end.
    ending: bool = False


class LiveStream(NamedTuple):
    """A stream whose probe is still there, and the document or worker that it is in."""

    info: StreamInfo
    realm: Hashable
    #: What its own probe calls it.
    own_id: str


class Inbox:
    """Checks the messages of a tab's probes, and queues them as the reports of one source."""

    def __init__(self, *, armed: bool = False, typed_address: str = "") -> None:
        """Of the queries and fragments in the messages, only those of `typed_address` are kept."""
        self._typed_address = typed_address
        #: What the host last asked for.
        self.timing = False
        self.held = False
        self.was_timed = False
        self.streams_opened = 0
        #: When a probe last told of any frame, and of a timed or lost one, by `time.monotonic`.
        self.last_submit_s: float | None = None
        self.last_frames_s: float | None = None
        #: Why the page may have no device. It is no failure yet: the page can retry, or move on.
        self.obstacle: Problem | None = None
        self.owed = OwedFrames()
        #: The probes that have yet to answer the last flush, and what it found to be owed.
        self.unflushed: set[Hashable] = set()
        self.flushed_frames: set[FrameKey] = set()
        self.memory = PageMemory()
        self._allocations: dict[str, Allocations] = {}
        self.questions = Questions()
        #: Of the probes that are still there, by id. The last to have submitted comes last.
        self._streams: dict[str, LiveStream] = {}
        #: Probes that had a stream and are gone. A last message can come after the news of that.
        self._gone: set[Hashable] = set()
        self._realms: dict[Hashable, _Realm] = {}
        self._reports: list[Report] = [
            Hello((*HELLO.capabilities, Capability.REPLAY, Capability.TRACKS)) if armed else HELLO
        ]
        self._waiting_characters = 0
        self._problems = 0
        self._reloaded = False
        self._last_status: SourceStatus | None = None

    @property
    def status(self) -> SourceStatus:
        """The status of the whole tab, combined from those of its probes."""
        statuses = [realm.status for realm in self._realms.values() if realm.status]
        if not statuses:
            state = TimingState.LOADING if self.timing else TimingState.OFF
            return SourceStatus(state, paused=self.held)
        leading = next(
            (status for state in _PRECEDENCE for status in statuses if status.timing is state),
            statuses[0],
        )
        largest = max(statuses, key=lambda status: status.width * status.height)
        paused = self.held and all(status.paused for status in statuses)
        return dataclasses.replace(
            leading, paused=paused, width=largest.width, height=largest.height
        )

    def find_stream(self, wanted: str | None) -> LiveStream | None:
        """Returns the stream with that id if it is alive, or else the last that submitted."""
        return self._streams.get(wanted or "") or next(reversed(self._streams.values()), None)

    def add(self, report: Report) -> None:
        """Queues a report that the host itself has made."""
        self._reports.append(report)

    def take(self, realm: Hashable, text: str) -> None:
        """Reads a probe's messages, one to a line. A malformed one becomes a `Problem`."""
        for line in text.split("\n"):
            self._take_line(realm, line)

    def _take_line(self, realm: Hashable, text: str) -> None:
        text = message_without_secrets(text, self._typed_address)
        if self.questions.take(realm, text):
            return
        try:
            if self._waiting_characters + len(text) > MAX_WAITING_CHARACTERS:
                raise DecodeError("it sends faster than its messages are read")
            report = decode_report(text)
            self._waiting_characters += len(text)
            if isinstance(report, StreamOpened | Problem):
                # A new process counts its contexts from 1 again.
                self._gone.discard(realm)
            if realm not in self._gone:
                self._accept(self._realms.setdefault(realm, _Realm(realm)), report)
        except DecodeError as error:
            message = f"A message from the page was left out: {error}."
            self._add_problem(Problem(ProblemCause.INTERNAL, message))

    def drain(self) -> list[Report]:
        """Returns the queued reports, and empties the queue."""
        self.note_status()
        reports, self._reports = self._reports, []
        self._waiting_characters = 0
        return reports

    def discard_frames(self) -> None:
        """Drops the queued frames and marks, and keeps the other reports."""
        self._reports = [
            each for each in self._reports if not isinstance(each, Frames | CpuFrames | Marks)
        ]

    def forget(self, realm: Hashable) -> None:
        """Closes the streams of a probe that is gone, and reports the frames that it owed."""
        self.questions.forget(realm)
        self.unflushed.discard(realm)
        known = self._realms.pop(realm, _Realm(realm))
        if not known.ending:
            self._reports += map(StreamCut, sorted(known.working))
        for stream in known.stream_ids.values():
            self._streams.pop(stream, None)
            self._gone.add(realm)
            self._add_frames(stream, self.owed.close(stream))
            self._allocations.pop(stream).close()

    def note_flush(self) -> None:
        """Notes that the probes are being sent `Flush`, at which they announce their frames."""
        self.unflushed = {stream.realm for stream in self._streams.values()}
        self.flushed_frames = set(self.owed.keys())

    def write_off(self, frames: list[FrameKey]) -> None:
        """Stops waiting for these frames, and reports each as its draft or as lost."""
        for stream, left in self.owed.write_off(frames).items():
            self._add_frames(stream, left)

    def note_navigation(self) -> None:
        """Notes that the tab has a new document, so that its next stream counts as a reload."""
        self._reloaded = self.streams_opened > 0
        self.obstacle = None

    def note_stopped(self, realm: Hashable) -> None:
        """Marks a probe as paused when the debugger has stopped it, since it cannot say so."""
        if (known := self._realms.get(realm)) and known.status:
            known.status = dataclasses.replace(known.status, paused=True)

    def note_command(self, command: SetTiming | SetPaused) -> None:
        """Remembers the timing or the pause that the host has asked for."""
        if isinstance(command, SetTiming):
            self.timing = command.enabled
            self.was_timed |= command.enabled
            return
        self.held = command.paused
        for realm in () if self.held else self._realms.values():
            realm.status = realm.status and dataclasses.replace(realm.status, paused=False)

    def note_status(self) -> None:
        """Queues the tab's status, if it has changed."""
        if (status := self.status) != self._last_status:
            self._last_status = status
            self._reports.append(status)

    def _accept(self, realm: _Realm, report: Report) -> None:
        match report:
            case StreamOpened():
                info = self._open(realm, report.stream, report.limits)
                self._streams[info.id] = LiveStream(info, realm.address, report.stream.id)
                self._reports.append(StreamOpened(info))
            case Submitted(frames=[]) if report.stream not in realm.stream_ids:
                pass  # The collector has got to a device that was gone before this recording.
            case Frames() | DraftFrames() | CpuFrames() | Submitted() | Marks() if (
                report.stream not in realm.stream_ids
            ):
                raise DecodeError("it has frames of a stream that was never opened")
            case Frames():
                self.last_frames_s = time.monotonic()
                stream = realm.stream_ids[report.stream]
                self._add_frames(stream, self.owed.pay(stream, _bounded(report.frames)))
            case DraftFrames():
                self.last_frames_s = time.monotonic()
                self.owed.draft(realm.stream_ids[report.stream], _bounded(report.frames))
            case Submitted() if all(abs(start_ms) < _MAX_CPU_MS for _, start_ms in report.frames):
                stream = realm.stream_ids[report.stream]
                if report.frames:
                    self.last_submit_s = time.monotonic()
                    realm.working.add(stream)
                    self.owed.announce(stream, report.frames)
                if report.usage == _CLOSED:
                    realm.working.discard(stream)
                if isinstance(report.usage, list):
                    self._allocations[stream].take(report.usage)
            case Flushed():
                self.unflushed.discard(realm.address)
                own = set(realm.stream_ids.values())
                self.flushed_frames.update(key for key in self.owed.keys() if key[0] in own)  # noqa: SIM118
            case Ending():
                realm.ending = True
            case Faults():
                self._reports.append(report)
            case CpuFrames() if len(report.start_ms) == len(report.encode_ms):
                self.last_submit_s = time.monotonic()
                stream = realm.stream_ids[report.stream]
                self._streams[stream] = self._streams.pop(stream)
                self._reports.append(dataclasses.replace(report, stream=stream))
            case Marks():
                marks = [_clipped(mark, _MAX_NAME) for mark in report.marks]
                self._reports.append(Marks(realm.stream_ids[report.stream], marks))
            case SourceStatus():
                realm.status = _clipped(report, _MAX_TEXT)
            case Problem(cause=ProblemCause.NO_WEBGPU | ProblemCause.NO_ADAPTER):
                self.obstacle = report
            case Problem(cause=ProblemCause.DEVICE_LOST | ProblemCause.INTERNAL):
                self._add_problem(report)
            case _:
                raise DecodeError(f"the probe sends no such {type(report).__name__}")

    def _open(self, realm: _Realm, info: StreamInfo, limits: tuple[int, ...]) -> StreamInfo:
        if info.context not in ("page", "iframe", "worker"):
            raise DecodeError("a stream's context should be page, iframe or worker")
        if self.streams_opened >= _MAX_STREAMS:
            raise DecodeError(f"the page has made more than {_MAX_STREAMS} devices")
        if replaced := self._allocations.get(realm.stream_ids.get(info.id, "")):
            replaced.close()
        self.streams_opened += 1
        unique = realm.stream_ids[info.id] = f"{info.context}-{self.streams_opened}"
        # An older script gives no limits, and does not tell when a device is gone.
        self._allocations[unique] = Allocations(self.memory if limits else None, limits)
        info = dataclasses.replace(info, has_page_memory=bool(limits))
        cause = StreamCause.RELOAD if self._reloaded else info.cause
        self._reloaded = False
        adapter = _clipped(info.adapter, _MAX_NAME).classified()
        return _clipped(
            dataclasses.replace(info, id=unique, cause=cause, adapter=adapter), _MAX_TEXT
        )

    def _add_frames(self, stream: str, frames: list[RawFrame]) -> None:
        if frames:
            self._allocations[stream].attach(frames)
            self._reports.append(Frames(stream, frames))

    def _add_problem(self, problem: Problem) -> None:
        self._problems += 1
        if self._problems <= _MAX_PROBLEMS:
            self._reports.append(_clipped(problem, _MAX_TEXT))


def _clipped(record: T, limit: int) -> T:
    """The dataclass with each of its texts cut to `limit` characters."""
    assert dataclasses.is_dataclass(record) and not isinstance(record, type)
    values = {each.name: getattr(record, each.name) for each in dataclasses.fields(record)}
    cut = {
        name: value[: limit - 1] + "…"
        for name, value in values.items()
        if isinstance(value, str) and len(value) > limit
    }
    return dataclasses.replace(record, **cut) if cut else record


def _bounded(frames: list[RawFrame]) -> list[RawFrame]:
    layouts: dict[int, tuple[PassInfo, ...]] = {}
    # Held so that no layout is freed, and its id used again, while this runs.
    sent = [frame.passes for frame in frames]
    for frame, passes in zip(frames, sent, strict=True):
        if id(passes) not in layouts:
            layouts[id(passes)] = tuple(map(_bounded_pass, passes))
        frame.passes = layouts[id(passes)]
        events = frame.cpu_events[:_MAX_CPU_EVENTS]
        frame.cpu_events = tuple(_clipped(event, _MAX_NAME) for event in events)
    return frames


def _bounded_pass(info: PassInfo) -> PassInfo:
    regions = tuple(region[:_MAX_NAME] for region in info.regions[:_MAX_ITEMS])
    attachments = tuple(_clipped(each, _MAX_NAME) for each in info.attachments[:_MAX_ITEMS])
    uncounted = info.uncounted_draws or info.uncounted_calls > 0
    info = dataclasses.replace(
        info, regions=regions, attachments=attachments, uncounted_draws=uncounted
    )
    return plainly_named(_clipped(info, _MAX_NAME))
