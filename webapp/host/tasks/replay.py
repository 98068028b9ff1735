"""Runs a target, freezes a frame, and replays it."""

from typing import Any, TypeVar

from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.protocol import SetPaused
from webapp.host.errors import InputError
from webapp.host.sources.opener import Setup, start_opener
from webapp.host.sources.target import PageTarget, Target
from webapp.host.tasks.jobs import run_job
from webapp.host.tasks.record import record_source
from webapp.host.tasks.recording import Length

_LIVE = Length(seconds=1, warmup_frames=3)

Result = TypeVar("Result")


def replay(
    target: Target, setup: Setup, job: str, options: Any, result_type: type[Result]
) -> tuple[Recorder, Result]:
    """A second of live frames, and the job's result, which they also hold as a measurement."""
    if isinstance(target, PageTarget):
        raise InputError(
            f"`gpulens {job}` needs a scene, because a web page's frame cannot be encoded "
            "again. `gpulens record` times a page's passes."
        )
    with start_opener(setup) as opener:
        source = opener.open(target, timing=True)
        recorder, interrupted = record_source(source, _LIVE, opener.conditions(target, source))
        if interrupted:
            raise KeyboardInterrupt
        source.send(SetPaused(True))
        # The frozen frame is among those that arrive once the job has begun.
        data = run_job(source, job, codec.encode(options), "Replaying", on_report=recorder.feed)
    recorder.measurements.append(Measurement(job, data["frame"], data))
    return recorder, codec.decode(result_type, data, job)
