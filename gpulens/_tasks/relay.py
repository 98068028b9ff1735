"""Carries a page's reports to the dashboard, and the dashboard's commands back."""

import contextlib
import dataclasses
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Download, Page
from playwright.sync_api import Error as PlaywrightError

from gpulens._browser.launch import first_line
from gpulens._errors import Error
from gpulens._listener import OnProgress, current, listening, note
from gpulens._sources.page.source import PageClosedError, PageSource
from gpulens._tasks.captures import unused_path
from gpulens._tasks.watching.live_tracks import LiveTracks
from gpulens._tasks.watching.targets import watch_attached
from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.measurements import registry
from pyengine.measurements.origin import with_origin
from pyengine.present.conditions import stream_target
from pyengine.protocol import (
    CancelJob,
    Command,
    Flush,
    Hello,
    JobDone,
    JobFailed,
    JobProgress,
    Problem,
    ProblemCause,
    Report,
    SourceStatus,
    StartJob,
    StreamOpened,
    TimingState,
    decode_command,
    encode_message,
)

#: How many of each stream's latest frames are kept against a failure, if no file was asked for.
KEPT_FRAMES = 10_000

_POLL_S = 0.1
_START_TIMEOUT_MS = 60_000
_EXCHANGE = "texts => { texts.forEach(text => gpulens.send(text)); return gpulens.drain(0); }"


def open_dashboard(window: Page, site_url: str, downloads: Path) -> None:
    """Returns while the dashboard still loads. It queues what it is sent."""

    def save(download: Download) -> None:
        # In a browser that Playwright drives, a download is deleted unless it is saved.
        path = unused_path(downloads / Path(download.suggested_filename).name)
        try:
            download.save_as(path)
        except PlaywrightError as error:
            note(f"Could not save {path}: {first_line(error)}")
        else:
            note(f"Saved {path}")

    window.on("download", save)
    try:
        window.goto(f"{site_url}index.html?attach=1", timeout=_START_TIMEOUT_MS)
        window.wait_for_function("window.gpulens", timeout=_START_TIMEOUT_MS)
    except PlaywrightError as error:
        raise Error(f"The dashboard did not open ({first_line(error)}).") from error


class _StoppedError(Exception):
    """The user has cancelled a measurement that watches the page, or closed the dashboard."""


class Relay:
    """Joins one page to one dashboard, and keeps the page's frames. Call `step` in a loop."""

    def __init__(
        self,
        source: PageSource,
        dashboard: Page,
        *,
        keep_all: bool = False,
        sample: bool | None = None,
    ) -> None:
        """`sample` is as the page was opened with, by `for_recording`."""
        self.recorder = Recorder(max_frames=None if keep_all else KEPT_FRAMES)
        #: Of the page's canvas, when it last had one.
        self.size = (0, 0)
        self._source: PageSource | None = source
        self._dashboard = dashboard
        #: What a dashboard that has been reloaded must hear again.
        self._introductions: list[Report] = []
        self._status: list[Report] = []
        self._reloaded = False
        #: What the dashboard has asked for, until it is answered.
        self._job: StartJob | None = None
        self._cancelled = False
        self._is_timed = True
        self._tracks = LiveTracks(source, self.recorder, sample, for_capture=keep_all)
        source.may_rest = True
        dashboard.on("domcontentloaded", self._on_load)

    def step(self) -> bool:
        """Passes on what the page and the dashboard have sent.

        Returns False once the user has closed the dashboard. Raises `Error` if the page fails.
        """
        job, source = self._job, self._source
        if source and job and (entry := _watching(job)):
            return self._pass_on(self._watch(source, job, entry))
        reports = self._poll()
        if self._source:
            reports += self._tracks.step(timed=self._is_timed, replaying=job is not None)
        return self._pass_on(reports)

    def _pass_on(self, reports: list[Report]) -> bool:
        for report in reports:
            was_full = self.recorder.full
            self.recorder.feed(report)
            if self.recorder.full and not was_full:
                note("The capture has reached its size limit. Later frames are shown, not saved.")
            if isinstance(report, Problem):
                note(report.message)
                if report.cause is ProblemCause.CLOSED:
                    self._status.append(report)
            elif isinstance(report, JobDone | JobFailed):
                self._end_job(report)
            elif isinstance(report, Hello | StreamOpened):
                self._introductions.append(report)
                if self._source and self.recorder.frame_count:
                    self._source.code.forget()
            elif isinstance(report, SourceStatus):
                self._status = [report]
                self._is_timed = report.timing is TimingState.ON and not report.paused
                if report.width:
                    self.size = (report.width, report.height)
        try:
            if self._reloaded:
                self._dashboard.wait_for_function("window.gpulens", timeout=_START_TIMEOUT_MS)
                self._reloaded = False
                reports = self._introductions + self._status
                if self._job:
                    # The new dashboard knows nothing of it, and could not stop it.
                    self._send(CancelJob(self._job.job))
            texts = [encode_message(self._as_typed(report)) for report in reports]
            commands = self._dashboard.evaluate(_EXCHANGE, texts)
        except PlaywrightError as error:
            return self._survives(error)
        for text in commands:
            self._send(decode_command(text))
        return True

    def _as_typed(self, report: Report) -> Report:
        """Returns the report with a page's address as the user typed it.

        The dashboard's commands and captures outlive the server of a local page.
        """
        if not (isinstance(report, StreamOpened) and report.stream.context == "page"):
            return report
        target = stream_target(self.recorder.conditions, report.stream)
        return StreamOpened(dataclasses.replace(report.stream, target=target), report.limits)

    def finish(self) -> None:
        """Take the frames that the page still holds."""
        if self._source:
            self._source.send(Flush())
            with contextlib.suppress(Error):
                for report in self._source.poll(0):
                    self.recorder.feed(report)

    def _send(self, command: Command) -> None:
        if isinstance(command, StartJob):
            self._job, self._cancelled = command, False
        if self._job and _watching(self._job) and isinstance(command, StartJob | CancelJob):
            self._cancelled = isinstance(command, CancelJob)
        elif self._source:
            self._source.send(command)

    def _watch(self, source: PageSource, job: StartJob, entry: registry.Entry) -> list[Report]:
        """Runs a measurement that polls the page itself, and returns the reports not passed on."""
        waiting = self._tracks.stop()

        def advance(activity: str, fraction: float) -> None:
            reports = [*waiting, JobProgress(job.job, min(1, fraction), activity)]
            waiting.clear()
            if not self._pass_on(reports) or self._cancelled:
                raise _StoppedError

        @contextlib.contextmanager
        def progress(activity: str) -> Iterator[OnProgress]:
            advance(activity, 0)
            yield advance

        streams = [each.stream for each in self._introductions if isinstance(each, StreamOpened)]
        source.overhear = waiting.extend
        try:
            with listening(current()._replace(progress=progress)):
                advance("Starting the sampler", 0)
                options = codec.decode(entry.options_type, job.options, job.name)
                result = codec.encode(watch_attached(source, streams, entry, options))
            # The frames that the end of the collecting held up must come before the job's end.
            source.send(Flush())
            source.poll(0)
        except _StoppedError:
            result = None
        except Error as error:
            return [*waiting, JobFailed(job.job, Problem(ProblemCause.SCENE_ERROR, str(error)))]
        finally:
            source.overhear = None
        return [*waiting, JobDone(job.job, result)]

    def _end_job(self, report: JobDone | JobFailed) -> None:
        job = self._job
        if job and job.job == report.job:
            self._job = None
            if isinstance(report, JobDone) and report.result is not None:
                result = report.result
                measurement = Measurement(job.name, result.get("frame"), result)
                self.recorder.measurements.append(with_origin(measurement, self.recorder))

    def _poll(self) -> list[Report]:
        if self._source is None:
            with contextlib.suppress(PlaywrightError):
                self._dashboard.wait_for_timeout(_POLL_S * 1000)
            problem = Problem(
                ProblemCause.SCENE_ERROR, "The page was closed, so nothing can be replayed."
            )
            return [JobFailed(self._job.job, problem)] if self._job else []
        try:
            return self._source.poll(_POLL_S)
        except PageClosedError:
            self._source = None
            message = "The page was closed. Its frames are here until you close the dashboard."
            return [Problem(ProblemCause.CLOSED, message)]

    def _survives(self, error: PlaywrightError) -> bool:
        if self._dashboard.is_closed() or "has been closed" in error.message:
            return False
        if "context was destroyed" in error.message or "gpulens is not defined" in error.message:
            self._reloaded = True
            return True
        raise Error(f"The dashboard stopped ({first_line(error)}).") from error

    def _on_load(self, _page: Page) -> None:
        self._reloaded = True


def _watching(job: StartJob) -> registry.Entry | None:
    """Returns the job's measurement if it is one that watches, which the relay runs itself."""
    entry = registry.find(job.name)
    return entry if entry and not entry.replays else None
