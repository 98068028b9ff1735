"""Checks the arguments of `bench`, and runs the benchmark."""

from collections.abc import Mapping
from pathlib import Path

from gpulens._errors import InputError
from gpulens._sources.scene.bench_files import gather_files
from gpulens._tasks import bench
from gpulens._tasks.setup import browser_options
from pyengine.capture.bench import BenchOptions, BenchResult, parse_sweep


def benchmark(
    file: Path | None,
    length: int | None,
    warmups: int,
    samples: int,
    sweep: str | None,
    browser: Mapping[str, object],
) -> BenchResult:
    """Returns the times of the case in `file`, or of the built-in one."""
    main, files = (file.name, gather_files(file)) if file else ("", {})
    try:
        lengths = None if sweep is None else parse_sweep(sweep)
        options = BenchOptions(length, warmups, samples, lengths, main, files)
    except ValueError as error:
        raise InputError(str(error)) from None
    return bench.run_bench(options, browser_options(browser))
