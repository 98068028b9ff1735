"""The experiment that gives mipmaps to large textures that have none."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import replace

from pyengine.gpu.flags import TextureUsage
from pyengine.measurements.why.bench import Bench, Experiment
from pyengine.measurements.why.saved import Kind
from pyengine.measurements.why.waste.bound import ViewOf, bindings
from pyengine.replay.executor import CommandList
from pyengine.replay.frame import ENCODER, Call, Ref
from pyengine.replay.proof.verify import resource_name
from pyengine.replay.snapshot import LIMIT_BYTES, create_like
from pyengine.replay.variant import VariantError

# A smaller texture stays in the caches.
_FEWEST_TEXELS = 1024 * 1024
# The bind groups of a crowd are not all looked at.
_MOST_DRAWS = 256
#: The functions that choose a level by themselves.
_CHOOSES_LEVEL = re.compile(r"\btextureSample(Bias|Grad)?\s*\(")


async def mipmaps(
    bench: Bench, draws: Sequence[int], cleanup: contextlib.ExitStack
) -> list[Experiment]:
    """Returns the experiment, if the draws sample such textures. Raises `VariantError`."""
    frame, executor = bench.frame, bench.frame.executor
    shader = (await bench.original(draws[0])).shaders.get("fragment")
    if not (shader and _CHOOSES_LEVEL.search(shader.code) and bench.whole.outline):
        return []
    lacking = [
        (each, each.view)
        for each in await bindings(frame, bench.whole.outline, draws[:_MOST_DRAWS])
        # What the frame draws to would need its mipmaps made again in every frame.
        if each.view and _lacks_mipmaps(each.view) and each.resource not in frame.recorded.resources
    ]
    textures = {view.texture: view for _, view in lacking}
    if not textures:
        return []
    if sum(view.shape.size_bytes for view in textures.values()) > LIMIT_BYTES:
        raise VariantError("Its textures are too large to copy.")
    twins = {texture: _with_levels(bench, view, cleanup) for texture, view in textures.items()}
    views: dict[Ref, dict[int, Ref]] = {}
    for each, view in lacking:
        members = {m: value for m, value in view.descriptor.items() if m in ("dimension", "format")}
        own = executor.create("createView", members, owner=twins[view.texture])
        views.setdefault(each.group, {})[each.place[1]] = own
    groups = {}
    for group, given in zip(views, await frame.pipelines.describe(list(views)), strict=True):
        entries = [
            {**entry, "resource": views[group].get(int(entry["binding"]), entry["resource"])}
            for entry in given["entries"]
        ]
        groups[group] = executor.create("createBindGroup", {**given, "entries": entries})
    await frame.pipelines.check_fit()
    changed = bench.edited(setBindGroup=lambda a: (a[0], groups.get(a[1], a[1]), *a[2:]))
    shapes = sorted((view.shape for view in textures.values()), key=lambda s: -s.size_bytes)
    evidence = replace(
        bench.evidence(draws),
        resources=tuple(map(resource_name, shapes)),
        size=(shapes[0].width, shapes[0].height),
    )
    return [bench.experiment(Kind.MIPMAPS, draws, (bench.whole, changed), evidence)]


def _lacks_mipmaps(view: ViewOf) -> bool:
    shape = view.shape
    plain = (shape.levels, shape.samples, shape.dimension) == (1, 1, "2d")
    # Only a texture that nothing can fill lacks both, and `usage` is as the page asked for it.
    fillable = shape.usage & (TextureUsage.COPY_DST | TextureUsage.RENDER_ATTACHMENT)
    colour = "depth" not in shape.format and "stencil" not in shape.format
    return bool(plain and fillable and colour and shape.width * shape.height >= _FEWEST_TEXELS)


def _with_levels(bench: Bench, view: ViewOf, cleanup: contextlib.ExitStack) -> Ref:
    """Makes a copy of a view's texture with every mip level.

    Each level is a corner of the texture, which is as costly to read as a real mipmap.
    """
    executor = bench.frame.executor
    shape = replace(view.shape, levels=max(view.shape.width, view.shape.height).bit_length())
    formats = [view.descriptor["format"]] if "format" in view.descriptor else []
    twin = create_like(executor, shape, TextureUsage.TEXTURE_BINDING, formats)
    cleanup.callback(executor.destroy, twin)
    copies: list[Call] = [
        ("copyTextureToTexture", ({"texture": view.texture}, end, shape.size(level)))
        for level in range(shape.levels)
        for end in [{"texture": twin, "mipLevel": level}]
    ]
    executor.run([CommandList(ENCODER, copies)])
    return twin
