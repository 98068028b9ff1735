"""Plans the fixes to how a frame's passes are encoded: a bundle, instances, no repeated state.

Every draw is cut down to one vertex under an empty scissor, with and without a fix. So the calls
are timed, and what they would draw neither hides them nor changes with the fix.
"""

import functools
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from pyengine.grouping import grouped
from pyengine.measurements.why.calls.change import Change, heaviest, tally, usual_name
from pyengine.measurements.why.calls.saved import Fix, Subject
from pyengine.replay.executor import Executor
from pyengine.replay.frame import RENDER, Call
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.naming.facts import Facts
from pyengine.replay.targets import DEPTH

_NO_PIXELS: Call = ("setScissorRect", (0, 0, 0, 0))
_DRAWS = ("draw", "multiDraw", "dispatch")
_DIRECT = ("draw", "drawIndexed")
_BY_SLOT = ("setBindGroup", "setVertexBuffer")
_STATE = (*_BY_SLOT, "setPipeline", "setIndexBuffer")
_PASS_STATE = ("setViewport", "setScissorRect", "setBlendConstant", "setStencilReference")
_IN_A_BUNDLE = (*_STATE, *_DIRECT, "drawIndirect", "drawIndexedIndirect", "setImmediates")
_FEWEST_ALIKE = 10
# Each call that a bundle cannot hold splits it.
_FEWEST_IN_A_BUNDLE = 20


class EncodedPass:
    """The calls that the page made for one pass. Those of its own bundles cost it nothing."""

    def __init__(self, frame: FrozenFrame, index: int, bundled: Sequence[tuple[int, int]]) -> None:
        self._frame, self._index = frame, index
        step = frame.steps[index]
        self.renders = step.on == RENDER
        self.calls: list[Call] = [_NO_PIXELS] * self.renders
        #: By a draw's place in `calls`, its index in the pass.
        self.draws: dict[int, int] = {}
        free, drawn = {at for pair in bundled for at in range(*pair)}, 0
        for at, (method, arguments) in enumerate(step.calls):
            is_draw = method.startswith(_DRAWS)
            if at not in free and not method.endswith("DebugGroup"):
                if is_draw:
                    self.draws[len(self.calls)] = drawn
                self.calls.append(_cut_down(method, arguments))
            drawn += is_draw

    @functools.cached_property
    def facts(self) -> dict[int, Facts]:
        """Each draw's facts, by its place in `calls`."""
        listed = self._frame.facts(self._index)
        return {at: listed[draw] for at, draw in self.draws.items()}

    def alike(self) -> list[list[int]]:
        """Returns the places of each large group of draws with one pipeline and geometry."""
        draws = self.draws if self.renders and len(self.draws) >= _FEWEST_ALIKE else ()
        direct = (at for at in draws if self.calls[at][0] in _DIRECT)
        groups = grouped(direct, lambda at: self.facts[at].geometry_key)
        return [group for group in groups.values() if len(group) >= _FEWEST_ALIKE]

    def lean(self, left_out: Container[int] = ()) -> list[Call]:
        """Returns the calls without these draws, setting only the state that a draw needs anew."""
        calls: list[Call] = []
        pending: dict[Hashable, Call] = {}
        current: dict[Hashable, Call] = {}
        for at, call in enumerate(self.calls):
            method, arguments = call
            if method in _STATE or method in _PASS_STATE:
                pending[method, arguments[0] if method in _BY_SLOT else None] = call
            elif at not in left_out:
                calls += [each for key, each in pending.items() if current.get(key) != each]
                current |= pending
                pending.clear()
                calls.append(call)
        return calls

    @property
    def fits_a_bundle(self) -> bool:
        """Whether it has enough draws between the calls that no bundle can hold."""
        others = sum(method not in _IN_A_BUNDLE for method, _ in self.lean())
        return self.renders and len(self.draws) >= _FEWEST_IN_A_BUNDLE * max(1, others)

    def as_bundle(self, executor: Executor) -> list[Call]:
        """Returns calls that execute a new bundle of the pass's draws."""
        targets = self._frame.targets(self._index)
        assert targets
        colours, depth = targets.descriptor["colorAttachments"], targets.descriptor.get(DEPTH)
        texture = self._frame.recorded.resources[targets.view(next(iter(targets))).texture]
        descriptor = {
            "colorFormats": [each and targets.view(each).format for each in colours],
            "depthStencilFormat": depth and targets.view(depth).format,
            "sampleCount": texture.samples,
            **{key: bool(depth and depth.get(key)) for key in ("depthReadOnly", "stencilReadOnly")},
        }
        held = [call for call in self.calls if call[0] in _IN_A_BUNDLE]
        return [_NO_PIXELS, ("executeBundles", ([executor.bundle(descriptor, held)],))]


def _cut_down(method: str, arguments: Sequence[Any]) -> Call:
    if method in _DIRECT:
        instances = [min(1, 1 if count is None else count) for count in arguments[1:2]]
        return method, (min(1, arguments[0]), *instances, *arguments[2:])
    return _NO_PIXELS if method == _NO_PIXELS[0] else (method, tuple(arguments))


def changes(passes: dict[int, EncodedPass], *, new_groups: int) -> Iterator[Change]:
    """Yields each fix that applies. `passes` is by place. `new_groups` are made in a frame."""
    yield from _instances(passes)
    fitting = {place: each for place, each in passes.items() if each.fits_a_bundle}
    draws = [(each, at) for each in fitting.values() for at in each.draws]
    # A bundle holds its bind groups, so it cannot last if they are made anew.
    if len(draws) > _FEWEST_IN_A_BUNDLE * new_groups:
        encoded = {place: each.as_bundle for place, each in fitting.items()}
        yield Change(Fix.BUNDLE, _subject(draws), passes=encoded)
    yield from _state_once(passes)


def _instances(passes: dict[int, EncodedPass]) -> Iterator[Change]:
    groups = {place: found for place, each in passes.items() if (found := each.alike())}
    if not groups:
        return
    draws = [(passes[place], at) for place in groups for group in groups[place] for at in group]
    geometries = {each.facts[at].geometry_key for each, at in draws}
    encoded = {
        place: _given(passes[place].lean({at for group in found for at in group[1:]}))
        for place, found in groups.items()
    }
    yield Change(Fix.INSTANCES, replace(_subject(draws), targets=len(geometries)), passes=encoded)


def _state_once(passes: dict[int, EncodedPass]) -> Iterator[Change]:
    lean = {place: each.lean() for place, each in passes.items()}
    before = tally([method for each in passes.values() for method, _ in each.calls])
    after = tally([method for calls in lean.values() for method, _ in calls])
    repeats = tally([m for m, count in before.items() for _ in range(count - after.get(m, 0))])
    draws = [(each, at) for each in passes.values() for at in each.draws]
    if sum(repeats.values()) > len(passes) and draws:
        encoded = {place: _given(calls) for place, calls in lean.items()}
        yield Change(Fix.STATE_ONCE, replace(_subject(draws), counts=repeats), passes=encoded)


def _given(calls: list[Call]) -> Callable[[Executor], list[Call]]:
    return lambda _executor: calls


def _subject(draws: Sequence[tuple[EncodedPass, int]]) -> Subject:
    facts = [each.facts[at] for each, at in draws]
    source = heaviest([(each.owner.source, 1) for each in facts])
    name = usual_name([(each.object or each.pipeline, 1) for each in facts])
    return Subject(
        tally([each.calls[at][0] for each, at in draws]),
        name=name,
        source=source,
    )
