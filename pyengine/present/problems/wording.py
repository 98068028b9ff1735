"""Shows the ranked problems as one numbered list."""

from collections.abc import Sequence

from pyengine.present.model import Block, Item, Numbered, Section
from pyengine.present.problems.problem import Problem
from pyengine.present.units import interval, left_to_json

_MOST_LISTED = 12
#: A figure's interval is shown if it is wider than this share of the figure.
_WIDE = 0.5


def listed(problems: Sequence[Problem]) -> Section:
    """Returns the problems in the order given, each with its line, its advice and its command."""
    items = list(map(as_item, shown(problems)))
    blocks: list[Block] = [Numbered(items)]
    if others := len(problems) - len(items):
        blocks.append(left_to_json(others, "smaller problem"))
    return Section("", blocks)


def as_item(problem: Problem) -> Item:
    """Returns one entry of the list."""
    return Item(problem.text, str(problem.source or ""), _advice(problem), problem.command or "")


def shown(problems: Sequence[Problem]) -> list[Problem]:
    """Returns those that fit in the list. Each area's first is among them, however low it ranks."""
    firsts = {each.area: at for at, each in reversed(list(enumerate(problems)))}.values()
    kept = sorted(range(len(problems)), key=lambda at: at not in firsts)[:_MOST_LISTED]
    return [problems[at] for at in sorted(kept)]


def _advice(problem: Problem) -> str:
    low, high = problem.ci95_ms or (0, 0)
    is_wide = high - low > _WIDE * (problem.saving_ms or problem.cost_ms or 0)
    of = "time" if problem.saving_ms is None else "saving"
    doubt = f" (95% interval of the {of}: {interval(problem.ci95_ms)})"
    return problem.advice + doubt * is_wide
