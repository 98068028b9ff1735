"""Experiments that draw a whole pass to cheaper targets."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pyengine.gpu.flags import TextureUsage
from pyengine.measurements.why.bench import Bench, Experiment
from pyengine.measurements.why.saved import Evidence, Kind
from pyengine.replay.frame import Ref, Resource
from pyengine.replay.snapshot import create_like
from pyengine.replay.targets import DEPTH, DEPTH_LOADS, Members
from pyengine.replay.variant import Original, Variant


def resolution(bench: Bench, cleanup: contextlib.ExitStack) -> list[Experiment]:
    """Returns the experiment that draws the pass at half its width and height, if it can."""
    if _needs_earlier_depth(bench) or min(bench.size) < 2:
        return []
    width, height = (side // 2 for side in bench.size)

    def scissor(given: Sequence[Any]) -> tuple[int, ...]:
        return tuple(int(each) // 2 for each in given)

    def viewport(given: Sequence[Any]) -> tuple[float, ...]:
        scales = (width / bench.size[0], height / bench.size[1]) * 2 + (1, 1)
        return tuple(each * scale for each, scale in zip(given, scales, strict=False))

    halved = replace(
        bench.edited(setScissorRect=scissor, setViewport=viewport),
        descriptor=_stand_ins(bench, (width, height), _samples(bench), cleanup),
    )
    return [Experiment(Kind.RESOLUTION, None, (bench.whole, halved), Evidence(size=bench.size))]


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
        descriptor=_stand_ins(bench, bench.size, 1, cleanup),
    )
    return [Experiment(Kind.MSAA, None, (bench.whole, plain), Evidence(size=bench.size))]


def _needs_earlier_depth(bench: Bench) -> bool:
    """A stand-in would lack it, so other pixels would be drawn."""
    depth = bench.targets.descriptor.get(DEPTH)
    loads = [depth.get(member) for member in DEPTH_LOADS] if depth else ["clear"]
    return "load" in loads or "clear" not in loads


def _samples(bench: Bench) -> int:
    view = bench.targets.view(next(iter(bench.targets)))
    return bench.frame.recorded.resources[view.texture].samples


def _stand_ins(
    bench: Bench, size: tuple[int, int], samples: int, cleanup: contextlib.ExitStack
) -> Members:
    executor = bench.frame.executor

    def view(format: str, samples: int) -> Ref:
        shape = Resource("", 0, *size, format=format, samples=samples)
        texture = create_like(executor, shape, TextureUsage.RENDER_ATTACHMENT)
        cleanup.callback(executor.destroy, texture)
        return executor.create("createView", owner=texture)

    def stand_in(attachment: Members) -> Members:
        format = bench.targets.view(attachment).format
        own = {m: v for m, v in attachment.items() if m not in ("resolveTarget", "depthSlice")}
        if attachment.get("resolveTarget"):
            own |= {"resolveTarget": view(format, 1)} if samples > 1 else {"storeOp": "store"}
        return {**own, "view": view(format, samples)}

    return bench.targets.changed(stand_in).descriptor
