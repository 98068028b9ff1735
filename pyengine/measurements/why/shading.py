"""Experiments on some of a pass's draws or dispatches."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pyengine.measurements.why.bench import Bench, Experiment
from pyengine.measurements.why.layers import Layers
from pyengine.measurements.why.outliers import FLOOD_OF_DRAWS, is_dense
from pyengine.measurements.why.saved import Evidence, Fix, Kind
from pyengine.replay.rewrites.limits import stripped
from pyengine.replay.rewrites.trivial import emptied, flattened
from pyengine.replay.trial import NO_PIXELS, Trial
from pyengine.replay.variant import Original, Variant, entry_of
from pyengine.shader.editing.flat import coarse_vertex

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


async def geometry(bench: Bench, draws: Sequence[int], layers: Layers | None) -> list[Experiment]:
    """Returns what stands for `vertex` on a tile-based GPU: the draws with constant colours.

    That has the filling too, so it only tells of dense meshes and floods of draws.
    """
    evidence, pipelines = evidence_of(bench, draws, layers), bench.frame.pipelines
    plain = alone = bench.alone(draws)
    if "fragment" in (await bench.original(draws[0])).shaders:
        if not (is_dense(evidence) or len(draws) >= FLOOD_OF_DRAWS):
            return []
        variants = await bench.variants(draws, functools.partial(flattened, pipelines))
        plain = await pipelines.swapped(alone, variants)
    elif not is_dense(evidence):
        return []
    saving = (plain, bench.empty)
    return [bench.experiment(Kind.VERTEX, draws, saving, evidence, rest=(alone, plain))]


async def overdraw(bench: Bench, draws: Sequence[int], layers: Layers | None) -> list[Experiment]:
    """Returns the experiments on draws that put many layers on their pixels.

    One leaves them a single layer's fragments, by a scissor, since a stencil test may come after
    the shader. That is wrong for opaque draws on a tile-based GPU, which shades one layer as it is.
    The other reverses the order of opaque draws, which is right on any GPU.
    """
    if not layers or layers.coverage.layers < FEWEST_LAYERS:
        return []
    users = {bench.facts[draw].pipeline_key: draw for draw in draws}.values()
    made = [(await bench.original(draw)).descriptor for draw in users]
    evidence, found = evidence_of(bench, draws, layers), []
    if not (bench.frame.recorded.adapter.tile_based and any(map(_is_opaque, made))):
        alone = bench.alone(draws)
        every, one = (bench.after_earlier(draws, t) for t in (alone, alone.scissored(layers.strip)))
        found.append(((every, one), evidence))
    counted = "occlusionQuerySet" in bench.targets.descriptor
    if draws[1:] and not counted and all(_is_opaque(m) and _keeps_nearest(m) for m in made):
        swaps = dict(zip(draws, reversed(draws), strict=True))
        order = (swaps.get(draw, draw) for draw in range(len(bench.facts)))
        backwards = bench.whole.only([range(draw, draw + 1) for draw in order])
        found.append(((bench.whole, backwards), replace(evidence, fix=Fix.REVERSED)))
    return [bench.experiment(Kind.OVERDRAW, draws, *each, layers=layers.map) for each in found]


def _is_opaque(pipeline: Mapping[str, Any]) -> bool:
    targets = (pipeline.get("fragment") or {}).get("targets", ())
    return all(target.get("blend") is None for target in filter(None, targets))


def _keeps_nearest(pipeline: Mapping[str, Any]) -> bool:
    depth = pipeline.get("depthStencil") or {}
    compares = str(depth.get("depthCompare")).startswith(("less", "greater"))
    return compares and bool(depth.get("depthWriteEnabled"))


async def kernel(bench: Bench, draws: Sequence[int]) -> Experiment:
    """Returns the experiment that runs these dispatches with an empty kernel.

    The pass ends with the last of them, so that no later work runs on what they left undone.
    """
    prefix = bench.alone(range(draws[-1] + 1))
    saving = (prefix, await _emptied(bench, prefix, draws))
    return bench.experiment(Kind.KERNEL, draws, saving, bench.evidence(draws))


async def with_limit(bench: Bench, experiment: Experiment) -> Experiment:
    """Returns a kernel's experiment, with the trials that tell its limit. Raises `VariantError`."""
    pipelines, draws, (prefix, empty) = bench.frame.pipelines, experiment.draws, experiment.saving
    complete = []

    async def vary(original: Original) -> Variant:
        variant, is_complete = await stripped(pipelines, original)
        complete.append(is_complete)
        return variant

    lean = await pipelines.swapped(prefix, await bench.variants(draws, vary), set(draws))
    others = bench.alone(sorted(set(range(draws[-1])).difference(draws)))
    assert empty
    return experiment._replace(
        rest=(empty, others), memory=(prefix, lean), memory_is_complete=all(complete)
    )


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
