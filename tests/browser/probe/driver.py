"""Runs the scenarios in pages/ under the probe, and collects what it sends."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gpulens._sources.page import PageSource
from pyengine.analysis.recorder import Recorder
from pyengine.frames.durations import distinct_names
from pyengine.frames.validity import CheckedFrame
from pyengine.protocol import Problem, Report, SetTiming, SourceStatus, TimingState

PAGES = Path(__file__).with_name("pages")
PATIENCE_S = 60
RUN = "([file, name, argument]) => import(`./${file}.js`).then(all => all[name](argument))"


def run_scenario(page, scenario: str, argument: Any = None) -> Any:
    """`scenario` is `file.function`."""
    page.wait_for_load_state()
    return page.evaluate(RUN, [*scenario.split("."), argument])


class Watched:
    def __init__(self, source: PageSource) -> None:
        self.source = source
        self.page = source.page
        self.recorder = Recorder()
        self.reports: list[Report] = []
        #: WebGPU errors that nothing caught, and uncaught exceptions.
        self.errors: list[str] = []
        self.page.on("pageerror", lambda error: self.errors.append(error.message))
        self.page.on("console", self._on_console)

    def run(self, scenario: str, argument: Any = None) -> Any:
        return run_scenario(self.page, scenario, argument)

    def until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline, f"gave up; the last reports: {self.reports[-3:]}"
            self.pump(0.05)

    def pump(self, wait_s: float) -> None:
        for report in self.source.poll(wait_s):
            self.reports.append(report)
            self.recorder.feed(report)

    def frames(self, count: int) -> list[CheckedFrame]:
        """Every frame so far, once there are `count`."""
        self.until(lambda: self.recorder.frame_count >= count)
        return [frame for stream in self.recorder.streams for frame in stream.frames]

    def switch_timing(self, on: bool) -> None:
        self.source.send(SetTiming(on))
        wanted = TimingState.ON if on else TimingState.OFF
        self.until(lambda: self.status and self.status.timing is wanted)

    def all_of(self, kind: type) -> list[Any]:
        return [report for report in self.reports if isinstance(report, kind)]

    @property
    def status(self) -> SourceStatus | None:
        return (self.all_of(SourceStatus) or [None])[-1]

    @property
    def problems(self) -> list[Problem]:
        return self.all_of(Problem)

    def _on_console(self, message) -> None:
        # The browser logs uncaught WebGPU errors as warnings, as it does a shader's own warnings.
        if message.type in ("warning", "error") and not message.text.startswith("Compilation log"):
            self.errors.append(message.text)


def names(frame: CheckedFrame) -> list[str]:
    return list(distinct_names(frame.raw.passes))


def median_ns(frames: list[CheckedFrame], name: str) -> float:
    spans = [frame.spans[names(frame).index(name)] for frame in frames]
    return statistics.median(end - begin for begin, end in spans)


def in_gpu_order(frame: CheckedFrame) -> bool:
    stamps = [stamp for span in frame.spans for stamp in span]
    return frame.complete and stamps == sorted(stamps)
