"""From a target to a capture file. The frames so far are saved however the recording ends."""

import dataclasses
from pathlib import Path

from pyengine.capture.conditions import conditions_now
from pyengine.capture.file import CaptureError, check_writable, save_capture
from pyengine.capture.model import Conditions
from webapp.host.browser.interrupts import deferred_interrupt
from webapp.host.browser.launch import BrowserOptions, open_browser
from webapp.host.errors import HostError, InputError
from webapp.host.output.report_table import print_report
from webapp.host.output.terminal import note
from webapp.host.sources.page import PageOptions, open_page
from webapp.host.sources.scene.source import SceneSession, SceneSource, scene_session
from webapp.host.sources.source import Source
from webapp.host.sources.target import PageTarget, SceneTarget
from webapp.host.tasks.recording import Length, Recording


def record_scene(
    target: SceneTarget,
    size: tuple[int, int] | None,
    launch: BrowserOptions,
    length: Length,
    output: Path,
) -> None:
    check_output(output)
    with (
        scene_session(launch.path, stock_clock=launch.stock_clock) as session,
        session.open(target, size) as source,
    ):
        record_source(source, length, scene_conditions(target, session, source), output)


def record_page(
    target: PageTarget, options: PageOptions, launch: BrowserOptions, length: Length, output: Path
) -> None:
    check_output(output)
    with (
        open_browser(launch) as browser,
        open_page(browser.context, target.location, options, timing=True) as source,
    ):
        # A page's source has its own limit on silence, and knows the cause better.
        length = dataclasses.replace(length, silence_s=length.silence_s + options.timeout_s)
        view = source.page.viewport_size or {"width": 0, "height": 0}
        conditions = conditions_now(target.location, browser.name, (view["width"], view["height"]))
        record_source(source, length, conditions, output, foreign=True)


def record_source(
    source: Source, length: Length, conditions: Conditions, output: Path, *, foreign: bool = False
) -> None:
    """Record, save and print the report. A failure or a Ctrl-C is raised after the saving."""
    recording = Recording(length, foreign=foreign)
    with deferred_interrupt() as interrupt:
        try:
            recording.run(source, interrupt)
        finally:
            recording.recorder.conditions = dataclasses.replace(
                conditions, warmup_frames=recording.skipped
            )
            _save(recording, output)
    recorder = recording.recorder
    if recorder.frame_count:
        print_report(recorder)
    if interrupt.requested:
        raise KeyboardInterrupt
    if not any(frame.has_time for stream in recorder.streams for frame in stream.frames):
        raise HostError("No pass in those frames got a time. Run `gpulens doctor`.")


def check_output(output: Path) -> None:
    try:
        check_writable(output)
    except CaptureError as error:
        raise InputError(str(error)) from error


def _save(recording: Recording, output: Path) -> None:
    count = recording.recorder.frame_count
    if not count:
        note(f"No frame was recorded, so {output} was not written.")
        return
    try:
        save_capture(recording.recorder.capture(), output)
    except CaptureError as error:
        raise HostError(str(error)) from error
    note(f"Saved {count:,} frame{'' if count == 1 else 's'} to {output}")


def scene_conditions(target: SceneTarget, session: SceneSession, source: SceneSource) -> Conditions:
    size = (source.status.width, source.status.height)
    return conditions_now(target.name, session.browser.name, size, source.scene.values)
