"""Plain names for the passes that engines label for their own use."""

import dataclasses
import functools
import re

from pyengine.capture.model import PassInfo

#: Each applies to a whole name, or to the clue that follows a colon in it.
_RULES = [
    (re.compile(rf"(?:^|(?<=: )){label}$"), plain)
    for label, plain in (
        # three.js ends a label with a material's id. That is all that tells unnamed quads apart.
        (r"renderPipeline_.+ and others", "scene"),
        (r"renderPipeline_outputColorTransform_\d+", "output transform"),
        (r"renderPipeline_(?!NodeMaterial_)(.+)_\d+", r"\1"),
        # Babylon.js begins one with its frame's number, which the probe has taken out.
        (r"\[[\d |]*\] - MainRenderPass", "scene"),
        (r"\[[\d |]*\] - (.+) - RenderPass", r"\1"),
        # PlayCanvas begins one with a class's name, which a minifier shortens anew in each build.
        (r"(?:RenderPassForward|[\w$]{1,3})-PassEncoder RT:WebgpuFramebuffer", "scene"),
        (r"[\w$]{1,3}-PassEncoder RT:(.+)", r"\1"),
        (r"(?:RenderPass|FramePass)?(.+)-PassEncoder RT:(.+)", r"\1: \2"),
        (r"PIXI Pipeline \(.+\) and others", "scene"),
        (r"PIXI Pipeline \((.+)\)", r"\1"),
    )
]


def plainly_named(info: PassInfo) -> PassInfo:
    """Returns the pass under its plain name, with the engine's in `label`, if it has one."""
    name = plain_name(info.name)
    return info if name == info.name else dataclasses.replace(info, name=name, label=info.name)


@functools.lru_cache(1024)
def plain_name(name: str) -> str:
    """Returns the plain name for an engine's label, and any other name as it is."""
    for pattern, plain in _RULES:
        if pattern.search(name):
            return pattern.sub(plain, name, count=1)
    return name
