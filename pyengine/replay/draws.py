"""The `draws` job: a draw's time is what it adds to the replay of the draws before it."""

import itertools
from collections.abc import Sequence
from typing import Any

from pyengine.capture.draws import DrawsOptions, DrawsResult, DrawTime, PassDraws
from pyengine.replay.executor import Executor
from pyengine.replay.frame import COMPUTE, ENCODER, Step
from pyengine.replay.sampler import Means
from pyengine.replay.study import Progress, Study, is_narrow, open_study, read_options

#: Prefixes cost the square of their number, and each draw of many is lost in the others' noise.
MAX_SINGLE_DRAWS = 100
GROUPS = 32

_MARGIN_OF_PASS = 0.01
_PASSES_IN_DEFAULT_TIME = 3


async def run(executor: Executor, options: Any, progress: Progress) -> DrawsResult:
    asked = read_options(DrawsOptions, options)
    async with open_study(executor, asked.seconds, progress) as study:
        chosen, frame = study.choose_passes(asked.pass_name), study.frame
        # Each row is one more replay in every round.
        weights = {index: 2 + len(group_draws(_names(frame.steps[index]))) for index in chosen}
        await study.begin(scale=len(chosen) / _PASSES_IN_DEFAULT_TIME, weight=sum(weights.values()))
        passes: list[PassDraws] = []
        for index, name in chosen.items():
            passes.append(await _measure(study, index, name, weights[index]))
            result = DrawsResult(frame.recorded.number, tuple(passes), study.sampler.quality)
            study.show(result)
    return result


def group_draws(names: Sequence[str]) -> list[tuple[str, range]]:
    """The rows of the result: each draw, or runs of neighbours if there are too many."""
    rows = len(names) if len(names) <= MAX_SINGLE_DRAWS else GROUPS
    edges = [0] + [len(names) * (row + 1) // rows for row in range(rows)]
    return [
        (names[a] if b - a == 1 else f"{names[a]} to {names[b - 1]} ({b - a})", range(a, b))
        for a, b in itertools.pairwise(edges)
    ]


async def _measure(study: Study, index: int, name: str, weight: int) -> PassDraws:
    step, kind = study.frame.steps[index], study.frame.passes[index].kind
    rows = group_draws(_names(step))
    with study.frame.at(index) as whole:
        stops = [0] + [draws.stop for _, draws in rows] if step.on != ENCODER else []
        # The last prefix does the same as `whole`. Sampled apart, each is a check on the other.
        prefixes = [whole.prefix(stop) for stop in stops]

        def precise(means: Means) -> bool:
            alone = means.of(whole)
            margin_ms = _MARGIN_OF_PASS * alone.mean_ms if alone else 0
            return all(is_narrow(means.of(trial), margin_ms) for trial in means)

        means = await study.measure(name, weight, [whole, *prefixes], precise)
    fixed = means.of(prefixes[0]) if prefixes else None
    draws = []
    for row, (label, members) in enumerate(rows):
        # Metal does not time an empty pass. The first draw then carries the fixed cost.
        before = prefixes[row] if row or fixed else None
        time = means.of(prefixes[row + 1], less=before)
        draws.append(DrawTime(label, members.start, len(members), time))
    total = means.of(prefixes[-1]) if prefixes else None
    return PassDraws(index, name, kind, means.of(whole), fixed, tuple(draws), total)


def _names(step: Step) -> list[str]:
    word = "dispatch" if step.on == COMPUTE else "draw"
    return [name or f"{word} {index}" for index, name in enumerate(step.names)]
