"""The API's `record`."""

from typing import Unpack

from gpulens._capture import Capture
from gpulens._options import Options
from gpulens._requests.record import RecordRequest
from gpulens._running import run_task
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
    request = RecordRequest(
        target,
        options,
        frames=frames,
        seconds=seconds,
        runs=runs,
        run=run,
        warmup=warmup,
        sample=sample,
    )
    return Capture(*run_task(lambda: request.run().checked()))
