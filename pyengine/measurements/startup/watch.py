"""Loads a page again and again, as a first visitor and as a second."""

from collections.abc import Iterator

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.startup.ending import SUBMIT
from pyengine.analysis.startup.load import load_of
from pyengine.capture.loading import StartTimes
from pyengine.measurements.live import LiveTarget
from pyengine.measurements.startup.options import StartupOptions
from pyengine.measurements.startup.saved import StartupResult
from pyengine.measurements.startup.visits import Loaded, median_load, visit_of
from pyengine.protocol.reports import RemediableError

_REPEATS, _SECONDS = 3, 1


def run(target: LiveTarget, options: StartupOptions) -> tuple[Recorder, StartupResult]:
    """Returns the frames of the median first visit, and the result."""
    seconds = options.seconds or _SECONDS
    firsts: list[Loaded] = []
    returns: list[Loaded] = []
    for first, *second in target.visits(options.repeats or _REPEATS, seconds, options.run):
        firsts.append(_loaded(first))
        returns += map(_loaded, second)
    recorder, load = median_load(firsts)
    stream = recorder.main.info.id if recorder.main else ""
    visits = visit_of(firsts), visit_of(returns) if returns else None
    recorder.add_tracks([StartTimes(visits[0].loads_ms).as_track()])
    untold = tuple(_untold(firsts, has_second=bool(returns)))
    return recorder, StartupResult(stream, load.ending.until, *visits, untold)


def _loaded(recorder: Recorder) -> Loaded:
    if load := load_of(recorder):
        return recorder, load
    if (name := recorder.conditions.run_name) and recorder.lanes.threads:
        raise RemediableError(
            f"The page made no performance.measure called '{name}' while it was watched. "
            "Check the name, or raise the timeout."
        )
    raise RemediableError(
        "The page's start was not recorded up to a first frame or result. "
        "A file has that from `gpulens startup PAGE -o FILE.gpulens`."
    )


def _untold(loads: list[Loaded], *, has_second: bool) -> Iterator[str]:
    recorder, load = median_load(loads)
    if not has_second:
        yield (
            "There is no first and second visit: the browser may have had the page in its caches "
            "from the beginning."
        )
    if load.ending.until == SUBMIT:
        yield "The page drew on no canvas and awaited no result, so this is to its first submit."
    if not recorder.lanes.traces:
        yield "Compile times are unknown, as the browser gave no trace. They count as GPU work."
    elif any(stream.info.adapter.software for stream in recorder.streams):
        yield "A software adapter does most of its compiling at the first draw, as GPU work."
    if any(log.full for log in recorder.lanes.logs):
        yield "The page made more pipelines or shaders than the log holds. The last are missing."
