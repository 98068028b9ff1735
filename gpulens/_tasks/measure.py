"""Records what a page submits during a block of the user's own Playwright test."""

import contextlib
from typing import Any

from gpulens._errors import Error
from gpulens._listener import Listener, listening
from gpulens._sources.page.hosted import HostedProbe
from gpulens._sources.page.source import INSECURE
from gpulens._tasks.recording import Length, Recording
from pyengine.analysis.recorder import Recorder
from pyengine.capture.conditions import conditions_now
from pyengine.probe.addresses import without_secrets
from pyengine.probe.owed import FrameKey
from pyengine.protocol import Frames, Report, StreamOpened

_LATE = (
    "Playwright started a worker before the probe was in. A device that it made at once is not "
    "timed. `record` and `--cdp` hold each worker until it has the probe."
)
#: By page. Blocks inside one another share the outermost one's.
_probes: dict[Any, HostedProbe] = {}


class Block:
    """Records what a user's own Playwright page submits between `begin` and `end`."""

    def __init__(self, page: Any, *, sample: bool = False) -> None:
        self._samples = sample
        self.notes: list[str] = []
        self._page = page
        self._recording = Recording(Length(), foreign=True)
        self._failure: Error | None = None
        #: Frames that were submitted before the block, and at its end, the last of its own.
        self._earlier: set[FrameKey] = set()
        self._last: set[FrameKey] | None = None

    @property
    def recorder(self) -> Recorder:
        """The recorder that holds the block's frames."""
        return self._recording.recorder

    async def begin(self) -> None:
        """Starts recording, and puts the probe into the page if it is not there."""
        if probe := _probes.get(self._page):
            self._earlier = await probe.under_way()
            for opening in probe.openings:
                self._take(opening)
            probe.listeners.append(self._take)
        else:
            probe = HostedProbe(self._page)
            probe.listeners.append(self._take)
            await probe.enter()
            _probes[self._page] = probe
        if self._samples:
            async with contextlib.AsyncExitStack() as undo:
                undo.push_async_callback(self._stop_listening, probe)
                await probe.start_sampling()
                undo.pop_all()

    async def end(self) -> None:
        """Waits for the block's last frames, and stops recording."""
        probe = _probes[self._page]
        async with contextlib.AsyncExitStack() as stack:
            stack.push_async_callback(self._stop_listening, probe)
            self._last = await probe.under_way()
            await probe.collect(self._last)
            if self._samples:
                tracks, notes = await probe.stop_sampling()
                self.recorder.add_tracks(tracks)
                self.notes += notes
        address = without_secrets(self._page.url)
        self.recorder.conditions = conditions_now(address, probe.browser, probe.size)
        if probe.was_late:
            self.notes.append(_LATE)
        if not self.recorder.streams:
            self._failure = self._failure or Error(_why_no_device(probe))

    def check(self) -> None:
        """Raises if nothing could be timed."""
        if self._failure:
            raise self._failure

    async def _stop_listening(self, probe: HostedProbe) -> None:
        try:
            if len(probe.listeners) == 1:
                del _probes[self._page]
                await probe.leave()
        finally:
            probe.listeners.remove(self._take)

    def _take(self, report: Report) -> None:
        if isinstance(report, Frames):
            stream = report.stream
            own = [frame for frame in report.frames if self._owns((stream, frame.number))]
            report = Frames(stream, own)
        elif isinstance(report, StreamOpened) and self._last is not None:
            return
        try:
            with listening(Listener(self.notes.append)):
                self._recording.take(report)
        except Error as error:
            self._failure = self._failure or error

    def _owns(self, frame: FrameKey) -> bool:
        return frame not in self._earlier and (self._last is None or frame in self._last)


def _why_no_device(probe: HostedProbe) -> str:
    obstacle = probe.inbox.obstacle
    if obstacle and obstacle.detail == "insecure":
        return INSECURE
    if obstacle:
        return (
            "The browser gave the page no WebGPU adapter. Launch it with channel='chromium' and "
            "args=['--enable-unsafe-webgpu']. The manual's example has the flags for no GPU."
        )
    if probe.was_late:
        return f"No WebGPU device was seen inside the block. {_LATE}"
    return (
        "The page made no WebGPU device inside the block, and one that it made before cannot be "
        "timed. Load the page inside this block, or inside an earlier or outer `measure` block, "
        "and wait there until it has its device."
    )
