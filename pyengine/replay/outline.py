"""What a pass's calls amount to: its draws or dispatches, and the state that each one finds."""

import functools
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from pyengine.gpu.resource import triangles_in
from pyengine.replay.executor import ReplayError
from pyengine.replay.frame import Call, Pipeline
from pyengine.replay.naming.draws import named
from pyengine.replay.naming.facts import Facts as Facts
from pyengine.replay.naming.owners import Owner

_DRAWING = ("draw", "multiDraw", "dispatch")
#: The calls that set state, each with the arguments that say which part of it.
_SETTING = {
    "setPipeline": (),
    "setBindGroup": (0,),
    "setImmediates": (0, 3),
    "setVertexBuffer": (0,),
    "setIndexBuffer": (),
    "setViewport": (),
    "setScissorRect": (),
    "setBlendConstant": (),
    "setStencilReference": (),
    "beginOcclusionQuery": (),
}
_END_QUERY: Call = ("endOcclusionQuery", ())


class Dispatch(NamedTuple):
    """One dispatch of a pass: its pipeline, its size, its bind groups and its debug group."""

    pipeline: int
    #: None if only the GPU knows them.
    workgroups: tuple[int, int, int] | None
    #: Handles, by index.
    bind_groups: dict[int, int]
    debug_group: str


class Outline:
    """Indexes a pass's calls, so that any of its draws can be made without the others."""

    def __init__(self, recorded: Sequence[Call]) -> None:
        #: Without the debug groups, which a part of the pass could leave open.
        self.calls: list[Call] = []
        #: The place in `calls` of each draw, and of each call that sets the scissor.
        self.draws: list[int] = []
        self.scissors: list[int] = []
        self._states: list[tuple[int, ...]] = []
        self._groups: list[str] = []
        state: dict[Hashable, int] = {}
        groups = [""]
        for method, arguments in recorded:
            place = len(self.calls)
            if method == "pushDebugGroup":
                groups.append(str(arguments[0]))
                continue
            if method == "popDebugGroup":
                groups = groups[:-1] or [""]
                continue
            if method in _SETTING:
                state[method, *(arguments[at] for at in _SETTING[method])] = place
                self.scissors += [place] * (method == "setScissorRect")
            elif method.startswith(_DRAWING):
                self.draws.append(place)
                self._states.append(tuple(state.values()))
                self._groups.append(groups[-1])
            elif method == _END_QUERY[0]:
                state.pop(("beginOcclusionQuery",), None)
            else:
                raise ReplayError(f"The frame calls {method}(), which replay does not know.")
            self.calls.append((method, arguments))

    def parts(self, ranges: Sequence[range]) -> Iterator[range | Call]:
        """The calls that make only these draws, which are in order, each in its own state."""
        current: tuple[int, ...] = ()
        for indices in filter(None, ranges):
            wanted = self._states[indices.start]
            if self._query(current) not in (None, self._query(wanted)):
                yield _END_QUERY
            for place in sorted(set(wanted).difference(current)):
                yield range(place, place + 1)
            yield range(self.draws[indices.start], self.draws[indices.stop - 1] + 1)
            current = self._states[indices.stop - 1]
        if self._query(current) is not None:
            yield _END_QUERY

    def facts(
        self,
        names: Sequence[str],
        pipelines: Mapping[int, Pipeline],
        owners: Sequence[Owner] = (),
        pass_name: str = "",
    ) -> list[Facts]:
        """Returns each draw's facts. It is named for its owner, its debug group or its pipeline."""
        bare = [self._facts(index, pipelines) for index in range(len(self.draws))]
        return named(bare, names, owners, pass_name)

    @functools.cached_property
    def dispatches(self) -> list[Dispatch]:
        """Every dispatch of a compute pass."""
        return list(map(self.dispatch, range(len(self.draws))))

    def dispatch(self, index: int) -> Dispatch:
        """Returns the dispatch with this index, with the state that it finds."""
        state = [self.calls[place] for place in self._states[index]]
        handle = next((given[0].handle for method, given in state if method == "setPipeline"), 0)
        groups = {int(a[0]): a[1].handle for m, a in state if m == "setBindGroup" and a[1]}
        method, arguments = self.calls[self.draws[index]]
        if "Indirect" in method:
            return Dispatch(handle, None, groups, self._groups[index])
        x, y, z = (1 if count is None else int(count) for count in (*arguments, 1, 1)[:3])
        return Dispatch(handle, (x, y, z), groups, self._groups[index])

    def command(self, index: int) -> Hashable:
        """Returns a key that is equal for draws that repeat one call in one state."""
        places = (*self._states[index], self.draws[index])
        return frozenset(repr(self.calls[place]) for place in places)

    def _query(self, state: tuple[int, ...]) -> int | None:
        return next((at for at in state if self.calls[at][0] == "beginOcclusionQuery"), None)

    def _facts(self, index: int, pipelines: Mapping[int, Pipeline]) -> Facts:
        state = [self.calls[place] for place in self._states[index]]
        handle = next((given[0].handle for method, given in state if method == "setPipeline"), 0)
        pipeline = pipelines.get(handle, Pipeline())
        method, arguments = self.calls[self.draws[index]]
        triangles = instances = None
        if method in ("draw", "drawIndexed"):
            count, (instances, first, base) = arguments[0], (*arguments[1:], None, None, None)[:3]
            instances = 1 if instances is None else int(instances)
            triangles = triangles_in(pipeline.topology, int(count)) * instances
            arguments = (count, first or 0, (base or 0) if method == "drawIndexed" else 0)
        # State outlives the draw that needed it.
        buffers = frozenset(
            tuple(given)
            for setter, given in state
            if (setter == "setIndexBuffer" and "Indexed" in method)
            or (setter == "setVertexBuffer" and given[0] < pipeline.vertex_buffers)
        )
        geometry = (handle, method, buffers, () if "Indirect" in method else tuple(arguments))
        name = self._groups[index] or pipeline.label
        word = "dispatch" if method.startswith("dispatch") else "draw"
        return Facts(name, pipeline.label, triangles, instances, handle, geometry, word)
