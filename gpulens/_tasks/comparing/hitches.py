"""Counts each side's hitches in a run of its own, since taking turns would hide and cause them."""

from collections.abc import Sequence
from dataclasses import replace

from gpulens._sources.opener import Setup
from gpulens._sources.target import Target
from gpulens._tasks.comparing.turns import blaming
from gpulens._tasks.record import record_target
from gpulens._tasks.recording import Length
from pyengine.analysis.hitches.counting import own_hitches
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import summarize_runs
from pyengine.analysis.usage.counts import Count
from pyengine.compare.figures import HITCHES, FigureChange
from pyengine.compare.verdicts import Outcome, Rules
from pyengine.present.problems.hitches import problems

#: Each side runs for this share of the comparison's time, once its steps are over.
_SHARE = 0.25
_MOST_TOLD = 3


def with_hitches(
    outcome: Outcome, targets: Sequence[Target], setup: Setup, seconds: float, rules: Rules
) -> Outcome:
    """Returns the outcome with its `hitches` figure, and notes on B's causes."""
    setup = replace(setup, page=replace(setup.page, time_steps=True))
    recorders = []
    for side, target in zip("AB", targets, strict=True):
        # In a browser of its own, which has none of the other side's shaders in its cache.
        with blaming(f"{side} ({target})"):
            length = Length(seconds=_SHARE * seconds)
            recorders.append(record_target(target, setup, length, leaks=False).checked())
    change = FigureChange(HITCHES, _count(recorders[0]), _count(recorders[1]))
    change = replace(change, gate=change.judged(rules.figures_pct))
    notes = [f"Hitches are from one load of each side: its steps, and {_SHARE * seconds:g} s."]
    worst = sorted(problems(recorders[1]), key=lambda each: -(each.cost_ms or 0))[:_MOST_TOLD]
    notes += [f"In B: {each.text}" + f" At {each.source}." * bool(each.source) for each in worst]
    found = outcome.comparison
    figures = [change if each.name == HITCHES else each for each in found.figures]
    return replace(outcome, comparison=replace(found, figures=figures, notes=found.notes + notes))


def _count(recorder: Recorder) -> Count:
    if runs := summarize_runs(recorder):
        return own_hitches(runs.main.hitches, len(runs.main.runs))
    main = recorder.main
    return own_hitches(main.hitches, len(main.frames)) if main else Count()
