"""The cost model: what a pass takes on the simulated GPU, before any noise.

A draw covers its viewport. A shader's invocation takes 1 ns, and N more for each call that it makes
of a function named `costs_N`. So a variant that removes or repeats such a call changes the time.

A tile-based GPU differs in three ways, which are from its vendors' guides. It shades no opaque
fragment that a later draw hides. It skips half of the vertex work of a draw that has no pixels. And
a pass's vertex work runs beside the fragments of the pass before, which the executor sees to.
"""

import functools
import re
from typing import NamedTuple

import numpy as np

from pyengine.replay.frame import COMPUTE, RENDER

PASS_NS = 20_000
DRAW_NS = 200
#: Of a dispatch or a copy, however small it is.
LAUNCH_NS = 2000
#: A smaller workgroup takes as long as one of this size.
WORKGROUP_SIZE = 64
#: Of each `output[id.x + N]` in a kernel.
LOAD_NS = 8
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
    #: The part of `ns` that can run beside the pass before.
    early_ns: float = 0


def work_of(on, descriptor, calls, objects, *, tile_based=False):
    """Returns what the calls cost. `objects` holds what each handle was made from."""
    if on == RENDER:
        return _render_pass(descriptor, calls, objects, tile_based)
    if on != COMPUTE:
        return Work(LAUNCH_NS * len(calls), [])
    ns = PASS_NS
    for method, arguments in calls:
        if method == "setPipeline":
            stage = objects[arguments[0].handle]["compute"]
            threads, loads = _threads_and_loads(objects[stage["module"].handle]["code"])
            thread_ns = _stage_ns(stage, objects) + LOAD_NS * loads
        elif method == "dispatchWorkgroups":
            ns += LAUNCH_NS + arguments[0] * max(threads, WORKGROUP_SIZE) * thread_ns
    return Work(ns, [])


@functools.lru_cache(maxsize=256)
def _threads_and_loads(code):
    size = re.search(r"@workgroup_size\((\d+)", code)
    return int(size[1]) if size else 1, code.count("output[id.x + ")


def _render_pass(descriptor, calls, objects, tile_based):
    ns, draws = PASS_NS, []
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
            viewport = state["setViewport"]
            pipeline = objects[state["setPipeline"][0].handle]
            area = _overlap(viewport[:4], state["setScissorRect"])
            draws.append(_Draw(pipeline, arguments[0], _area(viewport), area, viewport[4]))
    early_ns, filled = 0, []
    for draw, (passed, shaded) in zip(draws, _fragments(draws, width, height), strict=True):
        filled += [draw.area] * bool(passed)
        vertex_ns = draw.vertices * _stage_ns(draw.pipeline["vertex"], objects)
        early_ns += vertex_ns / 2 if tile_based and not _area(draw.area) else vertex_ns
        ns += DRAW_NS + _filling_ns(draw, shaded if tile_based else passed, objects)
    return Work(ns + early_ns, filled, early_ns * tile_based)


class _Draw(NamedTuple):
    pipeline: dict
    vertices: int
    #: Of its viewport, before the scissor.
    pixels: float
    area: tuple[int, ...]
    depth: float


def _fragments(draws, width, height):
    """Returns, for each draw, those that pass the depth test, and those that no later one hides."""
    xs = sorted({0, width, *(x for d in draws for x in (d.area[0], d.area[0] + d.area[2]))})
    ys = sorted({0, height, *(y for d in draws for y in (d.area[1], d.area[1] + d.area[3]))})
    # The draws' edges cut the target into cells, in each of which all pixels fare alike.
    pixels = np.outer(np.diff(ys), np.diff(xs))
    nearest, owner = np.ones(pixels.shape), np.full(pixels.shape, -1)
    passed, shaded = [], np.zeros(len(draws) + 1)
    for at, draw in enumerate(draws):
        x, y, columns, rows = draw.area
        mask = np.zeros(pixels.shape, bool)
        mask[ys.index(y) : ys.index(y + rows), xs.index(x) : xs.index(x + columns)] = True
        if "depthStencil" in draw.pipeline:
            mask &= draw.depth < nearest
            nearest[mask] = draw.depth
        passed.append(int(pixels[mask].sum()))
        if any("blend" in each for each in draw.pipeline.get("fragment", {}).get("targets", ())):
            np.add.at(shaded, owner[mask], pixels[mask])
        owner[mask] = at
    np.add.at(shaded, owner, pixels)
    return list(zip(passed, shaded.tolist(), strict=False))


def _filling_ns(draw, visible, objects):
    pipeline, triangles = draw.pipeline, draw.vertices // 3
    if "gpulens_out" in objects[pipeline["vertex"]["module"].handle]["code"]:
        triangles = min(triangles, draw.pixels / _COARSE_TRIANGLE_PIXELS)
    fragments = max(draw.pixels, QUAD * triangles) * visible / draw.pixels
    return fragments * (_stage_ns(pipeline["fragment"], objects) if "fragment" in pipeline else 1)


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
