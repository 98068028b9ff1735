"""Which buffers and textures a step of a scene's frame may read, and which it may write."""

import functools
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pyengine.engine.plan import Step
from pyengine.engine.work import Copy, RenderPass
from pyengine.gpu.bridge import Js
from pyengine.gpu.device import Device
from pyengine.gpu.texture import View
from pyengine.replay.targets import DEPTH, LOADS
from pyengine.replay.variant import STAGES, parsed
from pyengine.shader.bindings import written_bindings
from pyengine.shader.tokens import WgslError

#: Stands for the results of occlusion queries.
_QUERIES = object()


class Touches(NamedTuple):
    """The buffers and textures that one step may read and write."""

    read: list[Js]
    written: list[Js]
    #: Those of `written` that shaders store to.
    stored: list[Js]


def touches_of(step: Step, device: Device) -> Touches | None:
    """Returns what a step touches, or None if it uses an object not made through `device`."""
    work = step.work
    if isinstance(work, Copy):
        *sources, destination = (e for e in map(resource_of, work.arguments) if hasattr(e, "usage"))
        return Touches(sources, [destination], [])
    try:
        bound = list(_bound(step, device))
    except (KeyError, WgslError):
        return None
    stored = [resource for resource, is_written in bound if is_written]
    read, written = [resource for resource, _ in bound], [*stored]
    read += (given for _, arguments in step.calls for given in arguments if hasattr(given, "usage"))
    if isinstance(work, RenderPass):
        members = work.descriptor
        written += [_QUERIES] * bool(members.get("occlusionQuerySet"))
        for each in filter(None, (*members.get("colorAttachments", ()), members.get(DEPTH))):
            views = [each.get("view"), each.get("resolveTarget")]
            written += (resource_of(view) for view in views if view is not None)
            kept = each.get("depthReadOnly") or each.get("stencilReadOnly")
            read += [resource_of(views[0])] * bool(kept or "load" in map(each.get, LOADS))
    return Touches(read, written, stored)


def resource_of(given: Any) -> Js:
    """Returns the buffer or texture behind a view, a binding or one end of a copy."""
    if isinstance(given, Mapping):
        return given.get("texture", given.get("buffer"))
    return given.texture if isinstance(given, View) else given


def _bound(step: Step, device: Device) -> Iterator[tuple[Js, bool]]:
    """Each resource that a draw or dispatch has bound, and whether its shaders write to it."""

    def described(made: Js) -> Mapping[str, Any]:
        if (descriptor := device.descriptor_of(made)) is None:
            raise KeyError(made)
        return descriptor

    groups: dict[int, Js] = {}
    writes: set[tuple[int, int]] = set()
    for method, arguments in step.calls:
        if method == "setPipeline":
            pipeline = described(arguments[0])
            writes = {
                binding
                for stage in STAGES
                if (own := pipeline.get(stage))
                for binding in _writes(
                    described(own["module"])["code"], stage, own.get("entryPoint")
                )
            }
        elif method == "setBindGroup":
            groups[arguments[0]] = arguments[1]
        elif method.startswith(("draw", "dispatch")):
            for number, group in groups.items():
                for entry in described(group)["entries"] if group is not None else ():
                    yield resource_of(entry["resource"]), (number, entry["binding"]) in writes


@functools.lru_cache(maxsize=256)
def _writes(code: str, stage: str, entry_point: str | None) -> set[tuple[int, int]]:
    # Most shaders can write nothing, and need not be parsed.
    return written_bindings(parsed(code), stage, entry_point) if "write" in code else set()
