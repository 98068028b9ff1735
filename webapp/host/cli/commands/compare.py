"""`gpulens compare`."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from pyengine.compare.gate import CPU, GPU_TIME, RUN
from webapp.host.cli.flags import BrowserFlags, PageFlags, parse_setup
from webapp.host.cli.options import (
    JsonOption,
    RunOption,
    SizeOption,
    check_seconds,
    exit_unless_passed,
    refuse,
)
from webapp.host.errors import InputError
from webapp.host.output.terminal import show, show_json

DEFAULT_SECONDS = 60


def compare(
    a: Annotated[str, typer.Argument(metavar="A", help="Before: a scene, a page or a capture.")],
    b: Annotated[str, typer.Argument(metavar="B", help="After: a capture only if A is one.")],
    fail_above: Annotated[
        str | None,
        typer.Option(
            metavar="5%", help="Exit with 1 if B is more than this slower, or 4 if it is unclear."
        ),
    ] = None,
    gate: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Gate on these alone: passes, total, cpu, run, draws, triangles, memory, "
            "memory-growth, errors, or another counted row. By default passes,total.",
        ),
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(metavar="S", help=f"The longest to measure. By default {DEFAULT_SECONDS}."),
    ] = None,
    run: RunOption = None,
    why: Annotated[
        bool, typer.Option("--why", help="Name the draws or kernels that made a pass slower.")
    ] = False,
    as_json: JsonOption = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print Markdown, for a pull request.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Compare captures even if their conditions differ.")
    ] = False,
    size: SizeOption = None,
    *,
    browser: BrowserFlags,
    page: PageFlags,
) -> None:
    """Say whether B is slower than A, pass by pass."""
    from pyengine.compare.verdicts import DEFAULT_THRESHOLD_PCT, Rules
    from webapp.host.output.markdown import comparison_markdown
    from webapp.host.output.report_json import comparison_json
    from webapp.host.sources.target import is_capture, parse_target
    from webapp.host.tasks.causes import explain_files, explain_targets
    from webapp.host.tasks.compare import compare_files, compare_targets
    from webapp.present.comparison import sections

    gating = fail_above is not None or bool(gate)
    threshold = DEFAULT_THRESHOLD_PCT if fail_above is None else _parse_percent(fail_above)
    rules = Rules(_parse_gates(gate), 0 if fail_above is None else threshold)
    if as_json and markdown:
        raise InputError("Give either --json or --markdown, not both.")
    check_seconds(seconds)

    if is_capture(a) and is_capture(b):
        given: dict[str, object] = {"--seconds": seconds, "--size": size}
        given |= {"--stock-clock": browser.stock_clock or None}
        given |= {"--gpu": browser.gpu, "--browser-flag": browser.browser_flag or None}
        refuse(page.by_flag() | given, "does not apply, because these are captures")
        outcome = compare_files(
            Path(a), Path(b), threshold_pct=threshold, force=force, rules=rules, run=run
        )
        outcome = explain_files(outcome, [Path(a), Path(b)]) if why else outcome
    else:
        for capture, other in ((a, b), (b, a)):
            if is_capture(capture):
                raise InputError(
                    f"{capture} is a capture, but there is no capture named {other}. "
                    "Give two captures, or two targets."
                )
        refuse({"--time-steps": page.time_steps}, "does not apply, because compare times rounds")
        targets = parse_target(a), parse_target(b)
        setup, seconds = parse_setup(targets, browser, size, page), seconds or DEFAULT_SECONDS
        outcome = compare_targets(
            *targets,
            setup,
            threshold_pct=threshold,
            gating=gating,
            seconds=seconds,
            rules=rules,
            run=run,
        )
        outcome = explain_targets(outcome, targets, setup, run) if why else outcome

    if as_json:
        show_json(comparison_json(outcome, gating=gating))
    elif markdown:
        print(comparison_markdown(outcome, gating=gating))
    else:
        show(sections(outcome, gating=gating))
    if gating:
        exit_unless_passed(outcome.comparison.gate)


def _parse_gates(texts: list[str] | None) -> Sequence[str]:
    from pyengine.compare.figures import FIGURES

    known = [*GPU_TIME, CPU, RUN, *FIGURES]
    names = ",".join(texts or GPU_TIME).lower().replace("_", "-").replace(",", " ").split()
    for name in names or [""]:
        if name not in known:
            raise InputError(f"--gate '{name}' should be one of: {', '.join(known)}.")
    return names


def _parse_percent(text: str) -> float:
    try:
        percent = float(text.strip().removesuffix("%"))
    except ValueError:
        percent = math.nan
    if not 0 <= percent < math.inf:
        raise InputError(f"--fail-above is '{text}'. Give a percentage, as in 5% or 2.5%.")
    if 0 < percent < 1 and "%" not in text:
        raise InputError(
            f"--fail-above {text} could mean {percent:g}% or {percent:.0%}. Add the %."
        )
    return percent
