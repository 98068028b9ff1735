"""The `draws` job: a draw's time is what it adds to the replay of the draws before it."""

import itertools
from collections.abc import Sequence
from typing import Any

from pyengine.capture.draws import DrawsOptions, DrawsResult, DrawTime, PassDraws
from pyengine.engine.jobs import JobContext
from pyengine.engine.plan import Step
from pyengine.engine.work import ComputePass, RenderPass
from pyengine.replay.sampler import Means
from pyengine.replay.session import Session, choose_passes, is_narrow, open_session, read_options

#: Prefixes cost the square of their number, and each draw of many is lost in the others' noise.
MAX_SINGLE_DRAWS = 100
GROUPS = 32

_MARGIN_OF_PASS = 0.01
_PASSES_IN_DEFAULT_TIME = 3


async def run(context: JobContext, options: Any) -> DrawsResult:
    asked = read_options(DrawsOptions, options)
    chosen = choose_passes(context, asked.pass_name)
    steps = context.scene.plan.steps
    # Each row is one more replay in every round.
    weights = {index: 2 + len(group_draws(_names(steps[index]))) for index in chosen}
    passes: list[PassDraws] = []
    async with open_session(
        context,
        asked.seconds,
        scale=len(chosen) / _PASSES_IN_DEFAULT_TIME,
        weight=sum(weights.values()),
    ) as session:
        for index, name in chosen.items():
            passes.append(await _measure(session, steps[index], index, name, weights[index]))
            result = DrawsResult(context.frame_number, tuple(passes), session.sampler.quality)
            session.show(result)
    return result


def group_draws(names: Sequence[str]) -> list[tuple[str, range]]:
    """The rows of the result: each draw, or runs of neighbours if there are too many."""
    rows = len(names) if len(names) <= MAX_SINGLE_DRAWS else GROUPS
    edges = [0] + [len(names) * (row + 1) // rows for row in range(rows)]
    return [
        (names[a] if b - a == 1 else f"{names[a]} to {names[b - 1]} ({b - a})", range(a, b))
        for a, b in itertools.pairwise(edges)
    ]


async def _measure(session: Session, step: Step, index: int, name: str, weight: int) -> PassDraws:
    rows = group_draws(_names(step))
    async with session.frame.at(index) as whole:
        stops = [0] + [draws.stop for _, draws in rows] if step.begin else []
        # The last prefix does the same as `whole`. Sampled apart, each is a check on the other.
        prefixes = [whole.prefix(stop) for stop in stops]

        def precise(means: Means) -> bool:
            alone = means.of(whole)
            margin_ms = _MARGIN_OF_PASS * alone.mean_ms if alone else 0
            return all(is_narrow(means.of(trial), margin_ms) for trial in means)

        means = await session.measure(name, weight, [whole, *prefixes], precise)
    fixed = means.of(prefixes[0]) if prefixes else None
    draws = []
    for row, (label, members) in enumerate(rows):
        # Metal does not time an empty pass. The first draw then carries the fixed cost.
        before = prefixes[row] if row or fixed else None
        time = means.of(prefixes[row + 1], less=before)
        draws.append(DrawTime(label, members.start, len(members), time))
    total = means.of(prefixes[-1]) if prefixes else None
    return PassDraws(index, name, step.info.kind, means.of(whole), fixed, tuple(draws), total)


def _names(step: Step) -> list[str]:
    if isinstance(step.work, RenderPass):
        return [draw.name or f"draw {i}" for i, draw in enumerate(step.work.draws)]
    if isinstance(step.work, ComputePass):
        return [item.name or f"dispatch {i}" for i, item in enumerate(step.work.dispatches)]
    return []
