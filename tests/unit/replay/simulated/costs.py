"""The cost model: what a pass takes on the simulated GPU, before any noise.

A draw covers its viewport. A shader's invocation takes 1 ns, and N more for each call that it makes
of a function named `costs_N`. So a variant that removes or repeats such a call changes the time.
"""

import functools
import re
from typing import NamedTuple

from pyengine.replay.frame import COMPUTE, RENDER

PASS_NS = 20_000
DRAW_NS = 200
#: Of a dispatch or a copy, however small it is.
LAUNCH_NS = 2000
WORKGROUP_SIZE = 64
#: For each sample of an attachment.
OPERATION_NS = {"clear": 0.125, "load": 0.25, "store": 0.5, "discard": 0}
RESOLVE_NS = 0.25
#: However small a triangle is, it shades so many fragments.
QUAD = 4
# Of a mesh that `coarse_vertex` has snapped to its grid.
_COARSE_TRIANGLE_PIXELS = 32


class Work(NamedTuple):
    ns: float
    #: The rectangle that each draw filled.
    filled: list[tuple[int, ...]]


def work_of(on, descriptor, calls, objects):
    """Returns what the calls cost. `objects` holds what each handle was made from."""
    if on == RENDER:
        return _render_pass(descriptor, calls, objects)
    if on != COMPUTE:
        return Work(LAUNCH_NS * len(calls), [])
    ns = PASS_NS
    for method, arguments in calls:
        if method == "setPipeline":
            thread_ns = _stage_ns(objects[arguments[0].handle]["compute"], objects)
        elif method == "dispatchWorkgroups":
            ns += LAUNCH_NS + arguments[0] * WORKGROUP_SIZE * thread_ns
    return Work(ns, [])


def _render_pass(descriptor, calls, objects):
    ns, filled = PASS_NS, []
    depth = descriptor.get("depthStencilAttachment")
    for attachment in filter(None, [*descriptor["colorAttachments"], depth]):
        texture = objects[attachment["view"].handle]
        width, height, _ = texture["size"]
        sample_ns = sum(OPERATION_NS[op] for key, op in attachment.items() if key.endswith("Op"))
        sample_ns += RESOLVE_NS * ("resolveTarget" in attachment)
        ns += width * height * texture["sampleCount"] * sample_ns
    state = {"setScissorRect": (0, 0, width, height)}
    for method, arguments in calls:
        state[method] = arguments
        if method == "draw":
            viewport = state["setViewport"][:4]
            filled.append(_overlap(viewport, state["setScissorRect"]))
            pipeline = objects[state["setPipeline"][0].handle]
            ns += _draw_ns(pipeline, arguments[0], _area(viewport), _area(filled[-1]), objects)
    return Work(ns, filled)


def _draw_ns(pipeline, vertices, pixels, visible, objects):
    triangles = vertices // 3
    if "gpulens_out" in objects[pipeline["vertex"]["module"].handle]["code"]:
        triangles = min(triangles, pixels / _COARSE_TRIANGLE_PIXELS)
    fragments = max(pixels, QUAD * triangles) * visible / pixels
    fragment_ns = _stage_ns(pipeline["fragment"], objects) if "fragment" in pipeline else 1
    return DRAW_NS + vertices * _stage_ns(pipeline["vertex"], objects) + fragments * fragment_ns


def _stage_ns(stage, objects):
    return _invocation_ns(objects[stage["module"].handle]["code"], stage.get("entryPoint", "main"))


@functools.lru_cache(maxsize=256)
def _invocation_ns(code, entry_point):
    bodies = dict(re.findall(r"\bfn (\w+)(.*?)(?=\bfn |\Z)", code, re.DOTALL))

    def function_ns(name):
        if mark := re.search(r"costs_(\d+)", name):
            return int(mark[1])
        return sum(map(function_ns, re.findall(r"(\w+)\(", bodies.get(name, ""))))

    # A compiler drops the work on a colour that `gpulens_out` replaces.
    replaced = entry_point == "paint" and "gpulens_out" in bodies
    return 1 + (0 if replaced else function_ns(entry_point))


def _overlap(a, b):
    left, top = max(a[0], b[0]), max(a[1], b[1])
    right, bottom = min(a[0] + a[2], b[0] + b[2]), min(a[1] + a[3], b[1] + b[3])
    return tuple(map(int, (left, top, max(0, right - left), max(0, bottom - top))))


def _area(rectangle):
    return rectangle[2] * rectangle[3]
