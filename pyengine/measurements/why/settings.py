"""Experiments that draw a whole pass to cheaper targets."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pyengine.gpu.flags import TextureUsage
from pyengine.measurements.why.bench import Bench, Experiment
from pyengine.measurements.why.saved import Evidence, Kind
from pyengine.replay.frame import Ref, Resource, View
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.snapshot import create_like
from pyengine.replay.targets import DEPTH, DEPTH_LOADS, Members
from pyengine.replay.trial import Trial
from pyengine.replay.variant import Original, Variant

#: Of the width and of the height.
_Scale = tuple[float, float]
#: By the real view.
_StandIns = dict[View, Ref]


def resolution(bench: Bench, cleanup: contextlib.ExitStack) -> list[Experiment]:
    """Returns the experiment that draws the pass at half its width and height, if it can."""
    if _needs_earlier_depth(bench) or min(bench.size) < 2:
        return []
    halved = _scaled(bench, (0.5, 0.5), cleanup, {})
    return [Experiment(Kind.RESOLUTION, None, (bench.whole, halved), Evidence(size=bench.size))]


def bench_of(frame: FrozenFrame, index: int) -> Bench:
    """Returns a pass as a bench, for a playthrough: its trials restore nothing."""
    return Bench(frame, index, frame.command_lists[frame.place(index)], [])


def scaled_together(
    frame: FrozenFrame, indices: Sequence[int], scale: _Scale, cleanup: contextlib.ExitStack
) -> dict[int, Trial]:
    """Returns the passes, by index, drawn to smaller targets that they share as they do their own.

    A pass is left out if it needs a depth that none of them draws.
    """
    made: _StandIns = {}
    trials = {}
    for bench in (bench_of(frame, index) for index in indices):
        depth = bench.targets.descriptor.get(DEPTH)
        if not _needs_earlier_depth(bench) or (depth and bench.targets.view(depth) in made):
            trials[bench.index] = _scaled(bench, scale, cleanup, made)
    return trials


def _scaled(bench: Bench, scale: _Scale, cleanup: contextlib.ExitStack, made: _StandIns) -> Trial:
    width, height = (max(1, int(side * by)) for side, by in zip(bench.size, scale, strict=True))
    scales = (width / bench.size[0], height / bench.size[1]) * 2 + (1, 1)

    def viewport(given: Sequence[Any]) -> tuple[float, ...]:
        return tuple(each * by for each, by in zip(given, scales, strict=False))

    return replace(
        bench.edited(
            setScissorRect=lambda given: tuple(map(int, viewport(given))), setViewport=viewport
        ),
        descriptor=_stand_ins(bench, (width, height), _samples(bench), cleanup, made),
    )


async def msaa(bench: Bench, cleanup: contextlib.ExitStack) -> list[Experiment]:
    """Returns the experiment that draws a multisampled pass with one sample, if it can."""
    if _needs_earlier_depth(bench) or _samples(bench) == 1:
        return []
    pipelines = bench.frame.pipelines

    async def single(original: Original) -> Variant:
        return await pipelines.vary(original, members={"multisample": {"count": 1}})

    variants = await bench.variants(range(len(bench.facts)), single)
    plain = replace(
        await pipelines.swapped(bench.whole, variants),
        descriptor=_stand_ins(bench, bench.size, 1, cleanup, {}),
    )
    return [Experiment(Kind.MSAA, None, (bench.whole, plain), Evidence(size=bench.size))]


def _needs_earlier_depth(bench: Bench) -> bool:
    """Returns whether a pass depends on the depth that was there before it.

    A stand-in would lack it, so other pixels would be drawn.
    """
    depth = bench.targets.descriptor.get(DEPTH)
    loads = [depth.get(member) for member in DEPTH_LOADS] if depth else ["clear"]
    return "load" in loads or "clear" not in loads


def _samples(bench: Bench) -> int:
    view = bench.targets.view(next(iter(bench.targets)))
    return bench.frame.recorded.resources[view.texture].samples


def _stand_ins(
    bench: Bench,
    size: tuple[int, int],
    samples: int,
    cleanup: contextlib.ExitStack,
    made: _StandIns,
) -> Members:
    executor = bench.frame.executor

    def view(real: View, samples: int) -> Ref:
        if real not in made:
            shape = Resource("", 0, *size, format=real.format, samples=samples)
            texture = create_like(executor, shape, TextureUsage.RENDER_ATTACHMENT)
            cleanup.callback(executor.destroy, texture)
            made[real] = executor.create("createView", owner=texture)
        return made[real]

    def stand_in(attachment: Members) -> Members:
        own = {m: v for m, v in attachment.items() if m not in ("resolveTarget", "depthSlice")}
        if resolved := attachment.get("resolveTarget"):
            real = bench.frame.recorded.views[resolved.handle]
            own |= {"resolveTarget": view(real, 1)} if samples > 1 else {"storeOp": "store"}
        return {**own, "view": view(bench.targets.view(attachment), samples)}

    return bench.targets.changed(stand_in).descriptor
