"""The API's `record`."""

from typing import Unpack

from gpulens._arguments import optional
from gpulens._capture import Capture
from gpulens._options import Options
from gpulens._running import run_task
from gpulens._tasks.record import length_for, record_target
from gpulens._tasks.setup import prepare, refuse_for_scene
from pyengine.capture.file import StrPath


def record(
    target: StrPath,
    frames: int | None = None,
    *,
    seconds: float | None = None,
    runs: int | None = None,
    run: str | None = None,
    warmup: int | None = None,
    sample: bool | None = None,
    **options: Unpack[Options],
) -> Capture:
    """Record a page or a scene, with no window: 300 frames, unless another length is given.

    A page is traced and lightly sampled, for its hitches' causes. `sample=True` samples enough for
    `cpu` to read the saved capture, and `sample=False` neither samples nor traces.
    """
    parsed, setup = prepare(target, options)
    length = length_for(parsed, frames, seconds, runs, run, warmup)
    sample = optional("sample", sample, bool)
    refuse_for_scene(parsed, {"sample": sample or None})
    return Capture(*run_task(lambda: record_target(parsed, setup, length, sample=sample).checked()))
