"""Turns draws and dispatches into the fewest calls on a pass encoder."""

from collections.abc import Iterable
from typing import Any

from pyengine.engine.work import Dispatch, Draw
from pyengine.gpu.bridge import to_js
from pyengine.gpu.numbers import plain

#: A method of the pass encoder, and its arguments, ready for JavaScript.
Call = tuple[str, tuple[Any, ...]]


class _Calls:
    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.state: dict[tuple[str, int], tuple[Any, ...]] = {}

    def set(self, method: str, *arguments: Any, slot: int = 0) -> None:
        """Add a call that sets state, unless the state is already so."""
        arguments = plain(arguments)
        if self.state.get((method, slot)) != arguments:
            self.state[method, slot] = arguments
            converted = (to_js(a) if isinstance(a, list | tuple) else a for a in arguments)
            self.calls.append((method, tuple(converted)))

    def bind(self, item: Draw | Dispatch) -> None:
        self.set("setPipeline", item.pipeline)
        for index, group in enumerate(item.bind_groups):
            arguments = group if isinstance(group, tuple) else (group,)
            self.set("setBindGroup", index, *arguments, slot=index)


def dispatch_calls(dispatches: Iterable[Dispatch]) -> list[Call]:
    """Returns a compute pass's calls, without any that would set the same state again."""
    out = _Calls()
    for dispatch in dispatches:
        out.bind(dispatch)
        size = plain(dispatch.workgroups)
        if dispatch.indirect:
            out.calls.append(("dispatchWorkgroupsIndirect", plain(dispatch.indirect)))
        else:
            out.calls.append(
                ("dispatchWorkgroups", tuple(size) if isinstance(size, list | tuple) else (size,))
            )
    return out.calls


def draw_calls(draws: Iterable[Draw], width: int, height: int) -> list[Call]:
    """Returns the calls of a render pass whose attachments are `width` by `height`."""
    out = _Calls()
    scissor = out.state["setScissorRect", 0] = (0, 0, width, height)
    viewport = out.state["setViewport", 0] = (0, 0, width, height, 0, 1)
    out.state["setStencilReference", 0] = (0,)
    for draw in draws:
        out.bind(draw)
        out.set("setScissorRect", *(plain(draw.scissor) or scissor))
        out.set("setViewport", *(plain(draw.viewport) or viewport))
        out.set("setStencilReference", draw.stencil_reference)
        for slot, buffer in enumerate(draw.vertex_buffers):
            out.set("setVertexBuffer", slot, buffer, slot=slot)
        if draw.index_buffer is not None:
            out.set("setIndexBuffer", draw.index_buffer, draw.index_format)
        out.calls.append(plain(_draw_call(draw)))
    return out.calls


def _draw_call(draw: Draw) -> Call:
    indexed = draw.index_buffer is not None
    if draw.indirect:
        return "drawIndexedIndirect" if indexed else "drawIndirect", draw.indirect
    amounts = (draw.count, draw.instances, draw.first)
    if indexed:
        return "drawIndexed", (*amounts, draw.base_vertex, draw.first_instance)
    return "draw", (*amounts, draw.first_instance)
