"""Freezes a target's next frame or its usual run, and experiments on it."""

from pyengine.analysis.recorder import Recorder
from pyengine.capture.why import WHY, WhyOptions, WhyResult
from webapp.host.sources.opener import Setup
from webapp.host.sources.target import Target
from webapp.host.tasks.kernels import AtUsualRun
from webapp.host.tasks.replay import replay


def find_why(target: Target, setup: Setup, options: WhyOptions) -> tuple[Recorder, WhyResult]:
    return replay(target, setup, WHY, options, WhyResult, AtUsualRun(None, setup.page.timeout_s))
