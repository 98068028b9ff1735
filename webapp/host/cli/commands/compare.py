"""`gpulens compare`."""

import json
import math
import os
from pathlib import Path
from typing import Annotated

import typer

from webapp.host.cli import page_options
from webapp.host.cli.options import (
    BrowserOption,
    JsonOption,
    SizeOption,
    StockClockOption,
    check_seconds,
    parse_size,
    refuse,
)
from webapp.host.errors import InputError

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
    seconds: Annotated[
        float | None,
        typer.Option(metavar="S", help=f"The longest to measure. By default {DEFAULT_SECONDS}."),
    ] = None,
    as_json: JsonOption = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print Markdown, for a pull request.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Compare captures even if their conditions differ.")
    ] = False,
    size: SizeOption = None,
    browser: BrowserOption = None,
    stock_clock: StockClockOption = False,
    root: page_options.RootOption = None,
    viewport: page_options.ViewportOption = None,
    wait_for_selector: page_options.WaitForSelectorOption = None,
    wait_for_expression: page_options.WaitForExpressionOption = None,
    steps: page_options.StepsOption = None,
    timeout: page_options.TimeoutOption = None,
) -> None:
    """Say whether B is slower than A, pass by pass."""
    from pyengine.compare.verdicts import DEFAULT_THRESHOLD_PCT
    from webapp.host.browser.launch import BrowserOptions
    from webapp.host.output import compare_output
    from webapp.host.sources.target import PageTarget, parse_target
    from webapp.host.tasks.captures import exit_unless_passed
    from webapp.host.tasks.compare import compare_files, open_sides
    from webapp.host.tasks.interleave import interleave

    gating = fail_above is not None
    threshold = DEFAULT_THRESHOLD_PCT if fail_above is None else _parse_percent(fail_above)
    if as_json and markdown:
        raise InputError("Give either --json or --markdown, not both.")
    check_seconds(seconds)
    flags = page_options.PageFlags(
        root, viewport, wait_for_selector, wait_for_expression, steps, timeout
    )
    for_pages = flags.by_flag()

    if _is_capture(a) and _is_capture(b):
        for_targets = {"--seconds": seconds, "--size": size, "--stock-clock": stock_clock or None}
        refuse({**for_pages, **for_targets}, "does not apply, because these are captures")
        outcome = compare_files(Path(a), Path(b), threshold_pct=threshold, force=force)
    else:
        for capture, other in ((a, b), (b, a)):
            if _is_capture(capture):
                raise InputError(
                    f"{capture} is a capture, but there is no capture named {other}. "
                    "Give two captures, or two targets."
                )
        targets = parse_target(a), parse_target(b)
        pages = [isinstance(target, PageTarget) for target in targets]
        if not any(pages):
            refuse(for_pages, "does not apply, because these are scenes")
        if all(pages):
            refuse({"--size": size}, "does not apply, because these are pages: try --viewport")
        launch = BrowserOptions(path=browser, stock_clock=stock_clock)
        with open_sides(targets, launch, parse_size(size), flags.parse()) as sides:
            budget_s = seconds or DEFAULT_SECONDS
            outcome = interleave(*sides, threshold_pct=threshold, gating=gating, seconds=budget_s)

    if as_json:
        print(json.dumps(compare_output.comparison_json(outcome, gating=gating), indent=2))
    elif markdown:
        print(compare_output.comparison_markdown(outcome, gating=gating))
    else:
        compare_output.print_comparison(outcome, gating=gating)
    if gating:
        exit_unless_passed(outcome.comparison.gate)


def _is_capture(text: str) -> bool:
    """A capture may have been renamed, so any file that is no page and no scene counts as one."""
    from pyengine.scenes import SCENE_NAMES

    suffix = Path(text).suffix.lower()
    if text in SCENE_NAMES or suffix in (".html", ".htm", ".py") or "://" in text:
        return False
    # Unlike Path.is_file, this is simply false for a name that no file could have.
    return suffix == ".gpulens" or os.path.isfile(text)  # noqa: PTH113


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
