"""Experiments on some of a pass's draws or dispatches."""

import functools
from collections.abc import Sequence
from dataclasses import replace

from pyengine.measurements.why.bench import Bench, Experiment
from pyengine.measurements.why.layers import Layers
from pyengine.measurements.why.outliers import is_dense
from pyengine.measurements.why.saved import Evidence, Kind
from pyengine.replay.rewrites.trivial import emptied, flattened
from pyengine.replay.trial import NO_PIXELS, Trial
from pyengine.replay.variant import Original, Variant, entry_of
from pyengine.shader.flat import coarse_vertex

#: A sky, a surface and something transparent before it make three.
FEWEST_LAYERS = 3.9
FEWEST_DISPATCHES = 32
# The side of a coarse mesh's triangles.
_COARSE_PIXELS = 8


def evidence_of(bench: Bench, draws: Sequence[int], layers: Layers | None) -> Evidence:
    """Returns the draws' evidence, with the target's size and the pixels that they cover."""
    return replace(bench.evidence(draws), size=bench.size, coverage=layers and layers.coverage)


async def fragment(bench: Bench, draws: Sequence[int], layers: Layers | None) -> list[Experiment]:
    """Returns the experiment with a trivial fragment shader, in place among the other draws."""
    pipelines = bench.frame.pipelines
    if "fragment" not in (await bench.original(draws[0])).shaders:
        return []
    variants = await bench.variants(draws, functools.partial(flattened, pipelines))
    flat = alone = await pipelines.swapped(bench.whole, variants, set(draws))
    if len(draws) < len(bench.facts):
        alone = await pipelines.swapped(bench.alone(draws), variants)
    evidence, rest = evidence_of(bench, draws, layers), (alone, bench.empty)
    return [bench.experiment(Kind.FRAGMENT, draws, (bench.whole, flat), evidence, rest=rest)]


def vertex(bench: Bench, draws: Sequence[int], layers: Layers | None) -> Experiment:
    """Returns the experiment that times the draws' vertex work, under an empty scissor."""
    alone = bench.alone(draws)
    unseen, evidence = alone.scissored(NO_PIXELS), evidence_of(bench, draws, layers)
    saving = (unseen, bench.empty)
    return bench.experiment(Kind.VERTEX, draws, saving, evidence, rest=(alone, unseen))


async def coarsened(bench: Bench, draws: Sequence[int], experiment: Experiment) -> Experiment:
    """Returns a dense mesh's experiment with the cost of filling tiny triangles added."""
    if not is_dense(experiment.evidence):
        return experiment
    pipelines, (width, height) = bench.frame.pipelines, bench.size

    async def snapped(original: Original) -> Variant:
        cells = (width / _COARSE_PIXELS, height / _COARSE_PIXELS)
        code = coarse_vertex(*entry_of(original, "vertex"), cells)
        return await pipelines.vary(original, {"vertex": code})

    coarse = await pipelines.swapped(bench.whole, await bench.variants(draws, snapped), set(draws))
    return experiment._replace(also=(bench.whole, coarse))


def overdraw(bench: Bench, draws: Sequence[int], layers: Layers | None) -> list[Experiment]:
    """Returns the experiment that leaves the draws one layer's fragments, if they have many.

    A scissor does that, since a stencil test may come after the shader.
    """
    if not layers or layers.coverage.layers < FEWEST_LAYERS:
        return []
    alone = bench.alone(draws)
    every, one = (bench.after_earlier(draws, t) for t in (alone, alone.scissored(layers.strip)))
    evidence = evidence_of(bench, draws, layers)
    return [bench.experiment(Kind.OVERDRAW, draws, (every, one), evidence, layers=layers.map)]


async def kernel(bench: Bench, draws: Sequence[int]) -> list[Experiment]:
    """Returns the experiment that runs these dispatches with an empty kernel.

    The pass ends with the last of them, so that no later work runs on what they left undone.
    """
    prefix = bench.alone(range(draws[-1] + 1))
    saving = (prefix, await _emptied(bench, prefix, draws))
    return [bench.experiment(Kind.KERNEL, draws, saving, bench.evidence(draws))]


async def dispatches(bench: Bench) -> list[Experiment]:
    """Returns the experiment that times the launches alone, if the pass has many dispatches."""
    every = range(len(bench.facts))
    if len(every) < FEWEST_DISPATCHES:
        return []
    single = bench.edited(dispatchWorkgroups=lambda _: (1,))
    launched, first = [await _emptied(bench, t, every) for t in (single, single.prefix(1))]
    rest = (bench.whole, launched)
    return [Experiment(Kind.DISPATCHES, None, (launched, first), bench.evidence(every), rest)]


async def _emptied(bench: Bench, trial: Trial, draws: Sequence[int]) -> Trial:
    variants = await bench.variants(draws, functools.partial(emptied, bench.frame.pipelines))
    return await bench.frame.pipelines.swapped(trial, variants, set(draws))
