"""`gpulens bench`"""

from pathlib import Path
from typing import Annotated

import typer

from gpulens._cli.options import JsonOption
from gpulens._errors import Error
from gpulens._options import OptionsForBrowser
from gpulens._output.terminal import show, show_json
from pyengine.capture import codec
from pyengine.capture.bench import DEFAULT_SAMPLES, DEFAULT_WARMUPS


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
    *,
    browser: OptionsForBrowser,
) -> None:
    """Time a kernel's compilation, upload, runs and readback, each on its own."""
    from gpulens._requests.bench import benchmark
    from pyengine.present.bench import sections

    result = benchmark(file, length, warmups, samples, sweep, browser)
    if as_json:
        show_json(codec.encode(result))
    elif result.verified:
        show(sections(result))
    if not result.verified:
        raise Error(f"Wrong output, so the benchmark failed. {result.mismatch}")
