"""The answer that `why` and `report` lead with: what limits the frame, and the ranked problems."""

import contextlib
from dataclasses import dataclass

from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.lanes.account import account_of
from pyengine.analysis.own_streams import narrowed_to, results_of_main_load
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import summarize_runs
from pyengine.analysis.runs import find_runs, is_animated
from pyengine.analysis.stats import mean_ms
from pyengine.analysis.summary import summarize
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.model import PassType
from pyengine.capture.setting import setting_of
from pyengine.measurements.why.problems import problems
from pyengine.measurements.why.saved import WHY, WhyResult
from pyengine.present import answer, conditions, lanes, runs
from pyengine.present.commands import target_words
from pyengine.present.problems.problem import Problem
from pyengine.present.units import counted


@dataclass(frozen=True, slots=True)
class Limit:
    """What limits the live frames or runs, and their time on the GPU."""

    bound: Bound
    headline: str
    #: Of a live frame or run.
    gpu_ms: float | None
    #: The part of that in a page's copies outside passes, which replay does not time.
    copies_ms: float = 0.0
    #: From one sampled frame's start to the next's, or a sampled run's length.
    period_ms: float | None = None


#: For where no live frame is at hand.
UNKNOWN_LIMIT = Limit(Bound.UNKNOWN, "", None)


@dataclass(frozen=True, slots=True)
class Checkup:
    """Everything that is known to be wrong with a target."""

    limit: Limit
    #: What matters most first.
    problems: list[Problem]
    #: The experiments. None for a plain recording.
    result: WhyResult | None = None
    #: Such as "Watched 240 frames in 4.0 s."
    watched: str = ""
    #: As from `target_words`.
    target: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        """What limits the frame, in a sentence or two."""
        return self.limit.headline

    @property
    def bound(self) -> Bound:
        """The lane that limits the frame."""
        return self.limit.bound


def checkup_of(recorder: Recorder, result: WhyResult | None = None) -> Checkup:
    """Returns the answer for a recording. `result` is by default its `leading_measurement`."""
    if result is None and (saved := leading_measurement(recorder)):
        # The measurement's own section says that it is damaged.
        with contextlib.suppress(codec.DecodeError):
            result = codec.decode(WhyResult, saved.data, WHY)
    if not (recorder.main and recorder.main.frames):
        return Checkup(UNKNOWN_LIMIT, problems(result, Bound.UNKNOWN), result)
    live = limit(recorder, result)
    found = problems(result, live.bound, recorder)
    return Checkup(live, found, result, _watched(recorder), target_words(recorder))


def leading_measurement(recorder: Recorder) -> Measurement | None:
    """Returns the latest `why` of the main load, unless its scene has been changed since."""
    now = recorder.conditions
    for each in results_of_main_load(recorder, WHY)[-1:]:
        then = setting_of(each)
        if not then or (then.parameters, then.version) == (now.parameters, now.scene_version):
            return each
    return None


def limit(recorder: Recorder, result: WhyResult | None = None) -> Limit:
    """Returns what limits the live frames or runs: by their samples, if they have any."""
    if result:
        recorder = narrowed_to(recorder, result.stream)
    history = conditions.replayed_stream(recorder, result) if result else recorder.main
    if history is None:
        return UNKNOWN_LIMIT
    if summary := summarize_runs(recorder):
        level, bound = summary.main.summary.headline, summary.main.bound
        headline = runs.headline(summary)
    else:
        level = summarize(history.frames, history.clock_step_ns, longest=not result).headline
        bound, headline = level.bound, answer.headline(level)
    period_ms = None
    if recorder.lanes.threads and (account := account_of(recorder)) and account.submitting:
        bound, headline = account.bound, lanes.headline(account)
        period_ms = account.period.mean_ms if account.period else None
    copies = level.by_type.get(PassType.COPY) if history.info.context != "engine" else None
    copies_ms = copies.per_frame_ms if copies else 0.0
    return Limit(bound, headline, mean_ms(level.total), copies_ms, period_ms)


def _watched(recorder: Recorder) -> str:
    assert recorder.main
    frames = recorder.main.frames
    if found := find_runs(recorder.streams, recorder.conditions.run_name):
        what, ms = counted(len(found), "run"), found[-1].end_ms - found[0].start_ms
    else:
        what = counted(len(frames), "frame" if is_animated(frames) else "submit")
        ms = frames[-1].raw.cpu_start_ms - frames[0].raw.cpu_start_ms
    return f"Watched {what} in {ms / 1000:,.1f} s." if ms >= 50 else f"Watched {what}."
