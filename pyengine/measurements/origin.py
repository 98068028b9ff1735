"""The page that a result was measured on, and its live figures then.

A live history rolls on and a page reloads, so a result takes both along when it is made.
"""

import contextlib
from dataclasses import dataclass, replace

from pyengine.analysis.own_streams import find_stream, stream_id_of
from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.measurements.cpu.saved import CPU, CpuResult
from pyengine.measurements.kernels.saved import KERNELS, KernelsResult
from pyengine.measurements.kernels.usual_run import LiveTimes, live_times
from pyengine.measurements.why import checkup as why
from pyengine.measurements.why.problems import problems
from pyengine.measurements.why.saved import WHY, WhyResult
from pyengine.present import lanes
from pyengine.present.problems.problem import Problem
from pyengine.present.problems.ranking import ranked

_KEY = "origin"


@dataclass(frozen=True, slots=True)
class Origin:
    """What a saved result keeps of the live frames that came before it."""

    #: The scene's name or the page's address. Empty if it is not known.
    target: str = ""
    #: Of a `why` result. None, like the next, if no live frame of its work was timed.
    limit: why.Limit | None = None
    #: Of a `kernels` result.
    times: LiveTimes | None = None
    #: Of a `why` result: its whole list, and how long the frames were watched for that.
    problems: tuple[Problem, ...] | None = None
    watched: str = ""

    def live_figures(self, kind: str) -> why.Limit | LiveTimes | None:
        """Returns the figures that a result of this kind is shown with, if it has any."""
        return self.limit if kind == WHY else self.times if kind == KERNELS else None


def with_origin(measurement: Measurement, recorder: Recorder, *, timed: bool = True) -> Measurement:
    """Returns a new result with its origin. Without `timed`, the last frames are of other work."""
    origin = _from_frames(measurement, recorder, timed)
    kept = origin if timed else Origin(origin.target)
    return replace(measurement, data={**measurement.data, _KEY: codec.encode(kept)})


def origin_of(
    measurement: Measurement, recorder: Recorder, *, with_problems: bool = False
) -> Origin:
    """Returns the saved origin. A command's capture has none, but ends with the result's frames."""
    if isinstance(measurement.data, dict):
        with contextlib.suppress(codec.DecodeError):
            return codec.decode(Origin, measurement.data.get(_KEY), _KEY)
    return _from_frames(measurement, recorder, with_problems)


def saved_checkup(measurement: Measurement, result: WhyResult, recorder: Recorder) -> why.Checkup:
    """Returns the answer of a `why` measurement as it was when it was made, with no commands."""
    origin = origin_of(measurement, recorder, with_problems=True)
    limit = origin.limit or why.UNKNOWN_LIMIT
    found = problems(result, limit.bound) if origin.problems is None else list(origin.problems)
    return why.Checkup(limit, found, result, origin.watched)


def _from_frames(measurement: Measurement, recorder: Recorder, with_problems: bool) -> Origin:
    stream = find_stream(recorder, stream_id_of(measurement))
    if stream is None:
        return Origin()
    kind, target = measurement.kind, stream.info.target
    # Whoever shows the result says that it is damaged.
    with contextlib.suppress(codec.DecodeError):
        if stream.frames and kind == WHY:
            findings = codec.decode(WhyResult, measurement.data, kind)
            if not with_problems:
                return Origin(target, why.limit(recorder, findings))
            found = _with_profile(why.checkup_of(recorder, findings), recorder, findings.stream)
            listed = tuple(replace(each, command=None) for each in found.problems)
            return Origin(target, found.limit, problems=listed, watched=found.watched)
        if stream.frames and kind == KERNELS:
            kernels = codec.decode(KernelsResult, measurement.data, kind)
            return Origin(target, times=live_times(recorder, kernels))
    return Origin(target)


def _with_profile(checkup: why.Checkup, recorder: Recorder, stream: str) -> why.Checkup:
    """Takes the lanes and the costly functions from a `cpu` result that was made just before."""
    for each in recorder.measurements[-1:]:
        if each.kind == CPU and stream_id_of(each) == stream:
            profile = codec.decode(CpuResult, each.data, CPU)
            bound, headline = profile.account.bound, lanes.headline(profile.account)
            own = {(problem.area, problem.kind) for problem in profile.problems}
            others = [p for p in checkup.problems if (p.area, p.kind) not in own]
            limit = replace(checkup.limit, bound=bound, headline=headline)
            return replace(
                checkup, limit=limit, problems=ranked([*others, *profile.problems], bound)
            )
    return checkup
