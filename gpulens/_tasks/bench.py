"""Runs a benchmark in a headless browser."""

import dataclasses

from gpulens._browser.launch import BrowserOptions
from gpulens._sources.opener import Setup, start_opener
from gpulens._sources.target import SceneTarget
from gpulens._tasks.jobs import run_job
from pyengine.capture import codec
from pyengine.capture.bench import BENCH, BenchOptions, BenchResult


def run_bench(options: BenchOptions, browser: BrowserOptions) -> BenchResult:
    """Runs the boundary benchmark in a browser of its own, and returns the result."""
    with start_opener(Setup(browser, size=(16, 16))) as opener:
        # A source needs a scene. This one stands still for as long as the job runs.
        source = opener.open(SceneTarget("calibration"))
        encoded = run_job(source, BENCH, codec.encode(options), "Benchmark")
    result = codec.decode(BenchResult, encoded, BENCH)
    # The page sees only the browser's major version.
    conditions = dataclasses.replace(result.conditions, browser=opener.browser.name)
    return dataclasses.replace(result, conditions=conditions)
