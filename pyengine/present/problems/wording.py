"""Shows the ranked problems as one numbered list."""

from collections.abc import Sequence

from pyengine.present.model import Block, Item, Numbered, Section
from pyengine.present.problems.problem import Problem
from pyengine.present.units import counted, interval

_MOST_LISTED = 12


def listed(problems: Sequence[Problem]) -> Section:
    """Returns the problems in the order given, each with its line, its advice and its command."""
    items = [
        Item(each.text, str(each.source or ""), _advice(each), each.command or "")
        for each in problems[:_MOST_LISTED]
    ]
    blocks: list[Block] = [Numbered(items)]
    if others := len(problems) - len(items):
        blocks.append(f"--json also has {counted(others, 'smaller problem')}.")
    return Section("", blocks)


def _advice(problem: Problem) -> str:
    doubt = f" (95% interval: {interval(problem.ci95_ms)})" if problem.ci95_ms else ""
    return problem.advice + doubt
