"""Chooses which parts of a pass to time, given how many trials there is time for."""

import itertools
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from pyengine.grouping import grouped
from pyengine.replay.outline import Facts
from pyengine.replay.search import Survey, split_ranges

#: Prefixes cost the square of their number, and each draw of many is lost in the others' noise.
MAX_SINGLE_DRAWS = 100
RANGES = 32

_FEWEST_SINGLED = 3
_MOST_SINGLED = 12
_MOST_GEOMETRIES = 24
_MOST_PIPELINES = 8
_MOST_GROUP_TRIALS = 64
_NOTABLE_SHARE = 0.01

Ranges = tuple[range, ...]


class Cell(NamedTuple):
    """Draws of one group that are timed together, as what they add to the cells before them."""

    group: Hashable
    draws: list[int]


class Rows(NamedTuple):
    """The parts of a pass that get a time: ranges of draws, and groups of them."""

    #: Neighbours, in order. Each is timed as what it adds to the draws before it.
    ranges: list[range]
    #: Empty if the draws are not grouped.
    cells: list[Cell]


def every_draw(facts: Sequence[Facts]) -> Rows:
    """Returns rows that time each draw by itself."""
    cells = [Cell(each.group_key, [index]) for index, each in enumerate(facts)]
    return Rows([range(index, index + 1) for index in range(len(facts))], cells)


def choose_rows(facts: Sequence[Facts], survey: Survey, trials: float, *, regroup: bool) -> Rows:
    """Returns the rows that fit so many trials: costly draws, then groups, then ranges.

    Only `regroup` allows leaving draws out of the middle of a trial, which a dispatch that feeds
    the next does not bear.
    """
    singled = survey.costly[: int(min(_MOST_SINGLED, max(_FEWEST_SINGLED, trials / 4)))]
    edges = sorted({0, len(facts), *singled, *(draw + 1 for draw in singled)})
    stretches = [range(*pair) for pair in itertools.pairwise(edges)]
    # The whole pass and the empty one are trials too.
    spare = max(0, trials - len(stretches) - 2)
    cells = []
    if regroup:
        cells = _cells(facts, survey, stretches, min(_MOST_GROUP_TRIALS, spare * 2 / 3))
        spare -= len(cells) - len(stretches)
    return Rows(split_ranges(stretches, min(RANGES, len(stretches) + int(spare))), cells)


def as_ranges(draws: Iterable[int]) -> Ranges:
    """Returns the indices as the fewest ranges, in order: 1, 2, 5 give 1 to 2, and 5."""
    ranges: list[range] = []
    for _, pairs in itertools.groupby(enumerate(sorted(draws)), lambda pair: pair[1] - pair[0]):
        neighbours = [draw for _, draw in pairs]
        ranges.append(range(neighbours[0], neighbours[-1] + 1))
    return tuple(ranges)


def _cells(
    facts: Sequence[Facts], survey: Survey, stretches: list[range], spare: float
) -> list[Cell]:
    """Divides a pass's draws into cells.

    No cell reaches across a costly draw, which so keeps the draws that really precede it.
    """
    stretch_of = [at for at, stretch in enumerate(stretches) for _ in stretch]
    groups: list[Hashable] = [None] * len(facts)
    left = [len(stretch) for stretch in stretches]
    for stretch in stretches:
        if len(stretch) == 1:
            groups[stretch.start] = facts[stretch.start].group_key
    notable_ns = _NOTABLE_SHARE * sum(survey.rough_ns)
    for field, most in (("group_key", _MOST_GEOMETRIES), ("pipeline_key", _MOST_PIPELINES)):
        ungrouped = (draw for draw, group in enumerate(groups) if group is None)
        families = grouped(ungrouped, [getattr(each, field) for each in facts].__getitem__)
        costs = {
            key: sum(survey.rough_ns[draw] for draw in draws) for key, draws in families.items()
        }
        for key in sorted(costs, key=lambda key: -costs[key])[:most]:
            counts = {
                at: len(list(d))
                for at, d in itertools.groupby(stretch_of[d] for d in families[key])
            }
            # The last group of a stretch needs no trial of its own.
            needed = sum(count < left[at] for at, count in counts.items())
            if needed <= spare and (costs[key] >= notable_ns or len(costs) <= most):
                spare -= needed
                for draw in families[key]:
                    groups[draw] = key
                    left[stretch_of[draw]] -= 1
    cells: list[Cell] = []
    for stretch in stretches:
        members = grouped(stretch, groups.__getitem__)
        in_order = sorted(members.items(), key=lambda item: item[1][len(item[1]) // 2])
        cells += itertools.starmap(Cell, in_order)
    return cells
