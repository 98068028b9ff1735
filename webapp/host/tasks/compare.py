"""From two targets, or two capture files, to the outcome of their comparison."""

import dataclasses
from pathlib import Path

from pyengine.compare.captures import Incomparable, compare_recordings
from pyengine.compare.verdicts import DEFAULT_RULES, Outcome, Rules
from webapp.host.errors import InputError
from webapp.host.sources.opener import Setup, start_opener
from webapp.host.sources.target import Target
from webapp.host.tasks.captures import open_capture
from webapp.host.tasks.interleave import interleave
from webapp.host.tasks.turns import Side, blaming


def compare_files(
    a: Path,
    b: Path,
    *,
    threshold_pct: float,
    force: bool,
    rules: Rules = DEFAULT_RULES,
    run: str | None = None,
) -> Outcome:
    first, second = open_capture(a), open_capture(b)
    try:
        comparison = compare_recordings(
            first, second, threshold_pct=threshold_pct, force=force, run=run, rules=rules
        )
    except Incomparable as error:
        remedy = " Give --force to compare them all the same." if error.can_force else ""
        raise InputError(f"{error}{remedy}") from None
    stream = first.main
    assert stream
    return Outcome(comparison, str(a), str(b), stream.info.adapter, stream.clock_step_ns)


def compare_targets(
    a: Target,
    b: Target,
    setup: Setup,
    *,
    threshold_pct: float,
    gating: bool,
    seconds: float,
    rules: Rules = DEFAULT_RULES,
    run: str | None = None,
) -> Outcome:
    """Both run in one browser. A is paused, and off the GPU, before B begins to load."""
    with start_opener(setup) as opener:
        sides = []
        for letter, target in (("A", a), ("B", b)):
            name = f"{letter} ({target})"
            with blaming(name):
                sides.append(Side(name, opener.open(target), run or ""))
            sides[-1].start()
        outcome = interleave(
            *sides, threshold_pct=threshold_pct, gating=gating, seconds=seconds, rules=rules
        )
    return dataclasses.replace(outcome, a=str(a), b=str(b))
