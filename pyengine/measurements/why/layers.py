"""Counts the fragments that some draws put on each pixel."""

import bisect
import contextlib
import functools
import itertools
from array import array
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pyengine.capture.pictures import LayerMap
from pyengine.gpu.flags import TextureUsage
from pyengine.measurements.why.bench import Bench
from pyengine.measurements.why.saved import Coverage
from pyengine.replay.program import covering, source_of, texture_type
from pyengine.replay.rows import as_ranges
from pyengine.replay.slices import Slicer
from pyengine.replay.snapshot import create_like
from pyengine.replay.targets import DEPTH
from pyengine.replay.trial import Rectangle
from pyengine.replay.variant import Original, Variant, entry_of
from pyengine.shader.editing.flat import counting_fragment

# The widest format that every adapter can blend and multisample. It counts up to 2,048.
_FORMAT = "r16float"
_ADD = {"srcFactor": "one", "dstFactor": "one"}
_MAP_SIDE = 320
_USAGE = TextureUsage.RENDER_ATTACHMENT | TextureUsage.TEXTURE_BINDING


class Layers(NamedTuple):
    """How many fragments some draws put on their target, in all and on each pixel."""

    coverage: Coverage
    #: The top rows of the target, on which the draws make as many fragments as in one layer.
    strip: Rectangle
    map: LayerMap


async def count_layers(bench: Bench, draws: Sequence[int]) -> Layers:
    """Counts the draws' fragments, against the depth that the draws before them leave."""
    frame, (width, height) = bench.frame, bench.size
    executor, programs = frame.executor, frame.programs
    stride = -(-max(width, height) // _MAP_SIDE)
    columns, lines = -(-width // stride), -(-height // stride)
    # As the shader's `Output`, which is aligned to pairs of words.
    size = 8 * (height + -(-columns * lines // 2))
    variants = await bench.variants(draws, functools.partial(_counting, bench))
    with contextlib.closing(Slicer(executor, bench.whole, bench.targets)) as slicer:
        earlier = range(draws[0] if bench.targets.descriptor.get(DEPTH) else 0)
        opening, before, own = slicer.cut([[earlier], as_ranges(draws)])
        own = await frame.pipelines.swapped(own, variants)
        shape = replace(slicer.textures[0][1], format=_FORMAT)
        counts = create_like(executor, shape, _USAGE)
        view, rows = programs.view(counts, "all"), programs.storage(size)
        colour = {"view": view, "loadOp": "clear", "storeOp": "store"}
        own = replace(own, descriptor={**(own.descriptor or {}), "colorAttachments": [colour]})
        summing = programs.dispatch(
            Path(__file__).with_name("rows.wgsl"),
            [view, {"buffer": rows}],
            covering(width, height)[1],
            prelude=f"alias Counts = {texture_type(shape, 'all')};\n"
            f"const HEIGHT = {height};\nconst STRIDE = {stride}u;\n",
        )
        executor.run([*filter(None, [opening.restoring]), opening, before, own, summing])
        words = array("I", await programs.fetch(rows, size))
        executor.destroy(counts)
    sums, shrunk = words[: 2 * height], array("H", words[2 * height :][: columns * lines])
    pixels, so_far = sum(sums[::2]), list(itertools.accumulate(sums[1::2]))
    strip = (0, 0, width, bisect.bisect_left(so_far, pixels) + 1)
    return Layers(
        Coverage(pixels, so_far[-1]), strip, LayerMap.of(columns, lines, shrunk.tobytes())
    )


async def _counting(bench: Bench, original: Original) -> Variant:
    given = original.descriptor
    code = counting_fragment(*entry_of(original, "fragment")) if given.get("fragment") else None
    targets = [{"format": _FORMAT, "blend": {"color": _ADD, "alpha": _ADD}}]
    members = {
        "fragment": {**(given["fragment"] if code else {}), "targets": targets},
        "multisample": {**(given.get("multisample") or {}), "alphaToCoverageEnabled": False},
    }
    code = code or source_of(Path(__file__).with_name("count.wgsl"))
    return await bench.frame.pipelines.vary(original, {"fragment": code}, members)
