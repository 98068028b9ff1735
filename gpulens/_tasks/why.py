"""Freezes a target's next frame or its usual run, and experiments on it."""

from gpulens._sources.opener import Setup
from gpulens._sources.target import Target
from gpulens._tasks.kernels import AtUsualRun
from gpulens._tasks.replay import replay
from pyengine.analysis.recorder import Recorder
from pyengine.measurements.why.saved import WHY, WhyOptions, WhyResult


def find_why(target: Target, setup: Setup, options: WhyOptions) -> tuple[Recorder, WhyResult]:
    return replay(target, setup, WHY, options, WhyResult, AtUsualRun(None, setup.page.timeout_s))
