"""What `draws` and `tiles` share: run a scene, freeze it, replay it, and keep the result."""

import dataclasses
from pathlib import Path
from typing import Any

from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.estimate import Estimate, ReplayQuality
from pyengine.capture.file import CaptureError, save_capture
from pyengine.protocol import Command, Report, SetPaused
from webapp.host.browser.interrupts import deferred_interrupt
from webapp.host.cli.options import check_seconds
from webapp.host.errors import HostError, InputError
from webapp.host.output.tables import MISSING, adapter_line, interval_ms, milliseconds, print_line
from webapp.host.output.terminal import note
from webapp.host.sources.scene.source import SceneSession
from webapp.host.sources.source import Source
from webapp.host.sources.target import SceneTarget, parse_target
from webapp.host.tasks.jobs import run_job
from webapp.host.tasks.record import check_output, scene_conditions
from webapp.host.tasks.recording import Length, Recording

_LIVE = Length(seconds=1, warmup_frames=3)


def scene_target(text: str, command: str) -> SceneTarget:
    target = parse_target(text)
    if not isinstance(target, SceneTarget):
        raise InputError(
            f"`gpulens {command}` needs a scene, because a web page's frame cannot be encoded "
            "again. `gpulens record` times a page's passes."
        )
    return target


def check_arguments(seconds: float | None, output: Path | None) -> None:
    """Before the browser starts."""
    check_seconds(seconds)
    if output:
        check_output(output)


def replay(
    session: SceneSession, target: SceneTarget, size: tuple[int, int] | None, job: str, options: Any
) -> Recorder:
    """A second of live frames, with the job's result as the one measurement."""
    with session.open(target, size) as source:
        recording = Recording(_LIVE)
        with deferred_interrupt() as interrupt:
            recording.run(source, interrupt)
        if interrupt.requested:
            raise KeyboardInterrupt
        recorder = recording.recorder
        source.send(SetPaused(True))
        data = run_job(_Recorded(source, recorder), job, codec.encode(options), "Replaying")
        recorder.measurements.append(Measurement(job, data["frame"], data))
        conditions = scene_conditions(target, session, source)
        recorder.conditions = dataclasses.replace(conditions, warmup_frames=recording.skipped)
        return recorder


@dataclasses.dataclass(frozen=True, slots=True)
class _Recorded:
    """Keeps the frames that arrive once the job has begun. The frozen frame is among them."""

    source: Source
    recorder: Recorder

    def send(self, command: Command) -> None:
        self.source.send(command)

    def poll(self, wait_s: float) -> list[Report]:
        reports = self.source.poll(wait_s)
        for report in reports:
            self.recorder.feed(report)
        return reports


def save(recorder: Recorder, output: Path) -> None:
    try:
        save_capture(recorder.capture(), output)
    except CaptureError as error:
        raise HostError(str(error)) from None
    note(f"Saved {output}")


def conditions_json(recorder: Recorder, frame: int, quality: ReplayQuality) -> dict[str, Any]:
    return {
        "conditions": codec.encode(recorder.conditions),
        "adapter": recorder.streams[-1].info.adapter.name,
        "frame": frame,
        **codec.encode(quality),
    }


def estimate_json(time: Estimate | None) -> dict[str, Any]:
    return {
        "mean_ms": time and time.mean_ms,
        "ci95_ms": time and list(time.ci95_ms),
        "samples": time.samples if time else 0,
    }


def named_json(**times: Estimate | None) -> dict[str, Any]:
    """`fixed` becomes `fixed_ms` and `fixed_ci95_ms`."""
    return {
        f"{name}_{suffix}": estimate_json(time)[key]
        for name, time in times.items()
        for suffix, key in (("ms", "mean_ms"), ("ci95_ms", "ci95_ms"))
    }


def estimate_cells(time: Estimate | None) -> list[str]:
    return [milliseconds(time.mean_ms), interval_ms(time.ci95_ms)] if time else [MISSING] * 2


def print_conditions(recorder: Recorder, frame: int, quality: ReplayQuality) -> None:
    conditions, adapter = recorder.conditions, recorder.streams[-1].info.adapter
    parts = [conditions.target, *(f"{k}={v:g}" for k, v in conditions.parameters.items())]
    parts += [f"{conditions.width}x{conditions.height}", f"frame {frame}", conditions.browser]
    print_line(", ".join(parts), "bold")
    print_line(f"Adapter: {adapter_line(adapter.name, adapter.software)}")
    step = f"{quality.clock_step_ns:,} ns" if quality.clock_step_ns else "not known"
    print_line(
        f"Clock step: {step}. {quality.samples:,} replays count, "
        f"and {quality.set_aside:,} were set aside as disturbed."
    )
    # The adapter's line has already said what `software` would.
    for text in dataclasses.replace(quality, software=False).notes:
        print_line(text, "yellow")
