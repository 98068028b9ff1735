"""`gpulens bench`"""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer

from pyengine.capture import codec
from pyengine.capture.bench import (
    BENCH,
    DEFAULT_SAMPLES,
    DEFAULT_WARMUPS,
    BenchOptions,
    BenchResult,
    parse_sweep,
)
from webapp.host.cli.options import BrowserOption, JsonOption, StockClockOption
from webapp.host.errors import HostError, InputError


def bench(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE.py]", help="Your own case. Without it, x*x + 3."),
    ] = None,
    length: Annotated[
        int | None,
        typer.Option(metavar="N", help="The size. By default the file's LENGTH, or 4096."),
    ] = None,
    warmups: Annotated[
        int,
        typer.Option("--warmups", "--warmup", metavar="N", help="Runs before the warm samples."),
    ] = DEFAULT_WARMUPS,
    samples: Annotated[
        int, typer.Option(metavar="N", help="Samples of each interval.")
    ] = DEFAULT_SAMPLES,
    sweep: Annotated[
        str | None,
        typer.Option(metavar="N,N,...", help="Lengths to sweep, or 'none'. By default the case's."),
    ] = None,
    as_json: JsonOption = False,
    browser: BrowserOption = None,
    stock_clock: StockClockOption = False,
) -> None:
    """Time a kernel's compilation, upload, runs and readback, each on its own."""
    from webapp.host.output.bench_table import print_bench
    from webapp.host.sources.scene.bench_files import gather_files
    from webapp.host.sources.scene.source import scene_session
    from webapp.host.sources.target import SceneTarget
    from webapp.host.tasks.jobs import run_job

    main, files = (file.name, gather_files(file)) if file else ("", {})
    try:
        lengths = None if sweep is None else parse_sweep(sweep)
        options = BenchOptions(length, warmups, samples, lengths, main, files)
    except ValueError as error:
        raise InputError(str(error)) from None
    with (
        scene_session(browser, stock_clock=stock_clock) as session,
        # A source needs a scene. This one stands still for as long as the job runs.
        session.open(SceneTarget("calibration", {}), (16, 16)) as source,
    ):
        encoded = run_job(source, BENCH, codec.encode(options), "Benchmark")
    result = codec.decode(BenchResult, encoded, BENCH)
    # The page sees only the browser's major version.
    conditions = dataclasses.replace(result.conditions, browser=session.browser.name)
    result = dataclasses.replace(result, conditions=conditions)
    if as_json:
        print(json.dumps(codec.encode(result), indent=2))
    elif result.verified:
        print_bench(result)
    if not result.verified:
        raise HostError(f"Wrong output, so the benchmark failed. {result.mismatch}")
